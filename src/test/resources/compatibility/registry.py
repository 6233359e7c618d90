"""The registry that record.sh gives a release. Usage: registry.py PORT ANSWERS PUSHED

It answers from ANSWERS, which has a text for each path, and writes what is pushed to PUSHED, in base64.
"""
import base64
import hashlib
import http.server
import json
import pathlib
import sys
import urllib.parse

port, answers_file, pushed_file = sys.argv[1:]
answers = {path: text.encode() for path, text in json.loads(pathlib.Path(answers_file).read_text()).items()}
pushed = {}


def digest(body):
    return "sha256:" + hashlib.sha256(body).hexdigest()


class Registry(http.server.BaseHTTPRequestHandler):
    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_GET(self):
        body = {**answers, **pushed}.get(urllib.parse.urlsplit(self.path).path)
        if body is None:
            self.answer(404)
        else:
            self.answer(200, body, **{"Docker-Content-Digest": digest(body)})

    do_HEAD = do_GET

    def do_POST(self):
        self.answer(202, Location=urllib.parse.urlsplit(self.path).path + "1")

    def do_PUT(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = urllib.parse.urlsplit(self.path).path
        folder = path.rsplit("/", 1)[0].removesuffix("/uploads")
        pushed[folder + "/" + digest(body)] = body
        if folder.endswith("/manifests"):
            pushed[path] = body
        encoded = {path: base64.b64encode(body).decode() for path, body in pushed.items()}
        pathlib.Path(pushed_file).write_text(json.dumps(encoded, indent=1, sort_keys=True) + "\n")
        self.answer(201)


http.server.HTTPServer(("127.0.0.1", int(port)), Registry).serve_forever()
