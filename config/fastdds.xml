<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's shared-memory segment is 512 KB, less than one image, so fragments get overwritten. This adds one
     with room for a few frames. The network is left to the built-in transports, which ROS turns off when it is
     told to stay on this machine. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>images</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>images</transport_id>
      </userTransports>
      <useBuiltinTransports>true</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
