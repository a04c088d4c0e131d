# What the running recognizer can publish. Latched, and sent again when its model or filter changes.

string[] gestures
string[] poses
