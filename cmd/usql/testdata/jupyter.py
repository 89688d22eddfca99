"""Talks to the installed kernel through Jupyter's own client."""

import importlib
import os
import signal
from typing import Any

WAIT = 240
NUMBERS = """@k = SELECT n FROM (VALUES (1)) AS t(x)
    CROSS APPLY EXPLODE(new SQL.ARRAY<int>(Enumerable.Range(0, 1000))) AS e(n);"""
ENDLESS = """RAISE WARNING "started"; SELECT COUNT(*) AS c FROM @k AS a CROSS JOIN @k AS b
    CROSS JOIN @k AS c CROSS JOIN @k AS d WHERE a.n + b.n + c.n + d.n >= 0;"""

manager, client = importlib.import_module("jupyter_client.manager").start_new_kernel(
    kernel_name="usql", startup_timeout=WAIT
)


def reply(request: str) -> dict[str, Any]:
    while True:
        message = client.get_shell_msg(timeout=WAIT)
        if message["parent_header"]["msg_id"] == request:
            return dict(message["content"])


def published(request: str, kind: str) -> dict[str, Any]:
    while True:
        message = client.get_iopub_msg(timeout=WAIT)
        if message["parent_header"]["msg_id"] == request and message["msg_type"] == kind:
            return dict(message["content"])


def check_cells() -> None:
    assert reply(client.execute(NUMBERS))["status"] == "ok"
    shown = client.execute('SELECT "<b>&" AS [<i>], n FROM @k')
    html = published(shown, "display_data")["data"]["text/html"]
    assert "&lt;b&gt;&amp;" in html and "<b>" not in html and "<i>" not in html, html
    assert published(shown, "status")["execution_state"] == "idle"
    failed = reply(client.execute("// first\nSELECT m FROM @k;"))
    assert failed["traceback"][0].startswith("In [3]:2:8: error:"), failed


def check_assistance() -> None:
    code = "/* \U0001f600 */ @k"
    found = reply(client.complete(code, len(code)))
    assert (found["matches"], found["cursor_start"]) == (["@k"], len(code) - 2), found
    assert "n int" in reply(client.inspect("@k", 1))["data"]["text/plain"]
    for code, status in [("@k", "complete"), ("@a = SELECT", "incomplete"), ("@a = ;", "invalid")]:
        assert reply(client.is_complete(code))["status"] == status, code


def check_interrupts() -> None:
    for interrupt in manager.interrupt_kernel, lambda: os.kill(manager.provisioner.pid, signal.SIGINT):
        endless, queued = client.execute(ENDLESS), client.execute("1")
        published(endless, "stream")
        interrupt()
        assert reply(endless)["ename"] == "Interrupted"
        assert reply(queued)["status"] == "aborted"
        assert reply(client.execute("@k"))["status"] == "ok"


def check_front_end_requests() -> None:
    """JupyterLab and VS Code send these, and wait for the status that follows each."""
    for channel, kind, content in [
        (client.shell_channel, "comm_info_request", {"target_name": "jupyter.widget"}),
        (client.shell_channel, "history_request", {"hist_access_type": "tail", "n": 500, "raw": True}),
        (client.shell_channel, "comm_msg", {"comm_id": "c", "data": {}}),
        (client.control_channel, "debug_request", {"seq": 1, "type": "request", "command": "debugInfo"}),
        (client.control_channel, "kernel_info_request", {}),
    ]:
        message = client.session.msg(kind, content)
        channel.send(message)
        assert [published(message["msg_id"], "status")["execution_state"] for _ in range(2)] == ["busy", "idle"], kind
    assert client.get_control_msg(timeout=WAIT)["content"]["language_info"]["name"] == "usql"
    assert reply(client.comm_info())["comms"] == {}
    assert reply(client.history(hist_access_type="tail", n=5))["history"] == []
    message = client.session.msg("comm_open", {"comm_id": "c", "target_name": "jupyter.widget.control", "data": {}})
    client.shell_channel.send(message)
    assert published(message["msg_id"], "comm_close")["comm_id"] == "c"


def check_signatures() -> None:
    key, client.session.key = client.session.key, b"another key"
    client.execute("DECLARE @forged = 1;")
    client.session.key = key
    assert reply(client.execute("@forged"))["status"] == "error"


def check_heartbeat() -> None:
    socket = manager.connect_hb()
    socket.send(b"ping")
    assert socket.poll(WAIT * 1000) and socket.recv() == b"ping"
    socket.close()


try:
    check_cells()
    check_assistance()
    check_interrupts()
    check_front_end_requests()
    check_signatures()
    check_heartbeat()
    client.shutdown()
    assert client.get_control_msg(timeout=WAIT)["content"]["status"] == "ok"
    assert manager.provisioner.process.wait(WAIT) == 0
finally:
    client.stop_channels()
    manager.shutdown_kernel(now=True)
