"""A network camera on loopback that plays a video in a loop: camera_server.py http|rtsp PORT VIDEO"""

import base64
import itertools
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import cv2

PASSWORD = "hunter2"  # noqa: S105 - of a camera that lives on loopback for one test
RATE_HZ = 20


def paced(pictures):
    started_s = time.monotonic()
    for number, picture in enumerate(itertools.cycle(pictures)):
        time.sleep(max(started_s + number / RATE_HZ - time.monotonic(), 0))
        yield picture


def serve_mjpeg(port, pictures):
    jpegs = [cv2.imencode(".jpg", picture)[1].tobytes() for picture in pictures]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] != "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode():
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="camera"')
                self.end_headers()
                return
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for jpeg in paced(jpegs):
                self.wfile.write(
                    b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(jpeg), jpeg)
                )

    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


def publish_rtsp(port, pictures):
    with av.open(f"rtsp://me:{PASSWORD}@127.0.0.1:{port}/live", "w", "rtsp", {"rtsp_transport": "tcp"}) as container:
        stream = container.add_stream("h264", RATE_HZ, {"preset": "ultrafast", "tune": "zerolatency", "g": "20"})
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        for picture in paced(pictures):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))


if __name__ == "__main__":
    with av.open(sys.argv[3]) as recording:
        decoded = [frame.to_ndarray(format="bgr24") for frame in recording.decode(video=0)]
    {"http": serve_mjpeg, "rtsp": publish_rtsp}[sys.argv[1]](int(sys.argv[2]), decoded)
