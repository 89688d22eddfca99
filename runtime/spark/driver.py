"""Runs usql's tasks on Spark, which schedules, shuffles and retries them. It never looks into a block of rows.

    spark-submit driver.py SCRIPT [FLAGS]    does `usql run SCRIPT FLAGS` with the usql that is beside it
    spark-submit driver.py --serve USQL      is how usql itself starts it

Each job connects from this machine, and exchanges lines of JSON that the Go package `spark` describes.
"""

import atexit
import base64
import contextlib
import fcntl
import hashlib
import hmac
import itertools
import json
import os
import re
import secrets
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

from pyspark import RDD, SparkConf, SparkContext, SparkFiles
from pyspark.serializers import NoOpSerializer

HEADER = "<iI"  # a frame's tag and length
HEADER_SIZE = struct.calcsize(HEADER)
END = -1
REDACTED = "(?i)secret|password|token|access[.]?key"  # the default of spark.redaction.regex
Message = dict[str, Any]


def attempt(binary: str, frames: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    """Gives frames to one usql process on an executor, and yields its own."""
    with tempfile.TemporaryFile() as log:
        command = [SparkFiles.get(binary), "spark", "task"]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        assert child.stdin and child.stdout
        for pipe in (child.stdin, child.stdout):
            with contextlib.suppress(AttributeError, OSError):  # only Linux can, and only up to 64 MiB for each user
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)
        try:
            with contextlib.suppress(BrokenPipeError):  # its log says why
                for tag, body in frames:
                    child.stdin.write(struct.pack(HEADER, tag, len(body)))
                    child.stdin.write(body)
                child.stdin.flush()
            while len(header := child.stdout.read(HEADER_SIZE)) == HEADER_SIZE:  # else its status says why
                tag, length = struct.unpack(HEADER, header)
                yield tag, child.stdout.read(length)
        finally:
            with contextlib.suppress(BrokenPipeError):
                child.stdin.close()  # which stops it, if the task was killed
            child.stdout.close()
            child.wait()
        log.seek(max(0, log.seek(0, os.SEEK_END) - (1 << 16)))
        said = log.read().decode(errors="replace")
    sys.stderr.write(said)
    if child.returncode != 0:
        cause = said[-2000:].strip() or f"a task ended with status {child.returncode}; it may have run out of memory"
        raise RuntimeError(f"[usql task]{cause}[/usql task]")


def masked(data: bytes, key: bytes) -> bytes:
    """Hides data under a key that serves nothing else, or gives it back. Python has no cipher of its own."""
    mask = hashlib.shake_256(key).digest(len(data))
    return (int.from_bytes(data, "little") ^ int.from_bytes(mask, "little")).to_bytes(len(data), "little")


class Channel:
    """The connection to one job."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.reader: IO[bytes] = connection.makefile("rb")
        self.lock = threading.Lock()

    def receive(self, limit: int = -1) -> Any:  # noqa: ANN401
        """Returns None once the job has gone."""
        try:
            return json.loads(self.reader.readline(limit))
        except (OSError, ValueError):
            return None

    def send(self, message: Message) -> None:
        with self.lock, contextlib.suppress(OSError):  # receive finds that out too
            self.connection.sendall(json.dumps(message).encode() + b"\n")


class Reports:
    """An AccumulatorParam. It collects a task's report on its executor, and on the driver passes each on."""

    def __init__(self, channel: Channel | None = None) -> None:
        self.channel = channel

    def __reduce__(self) -> tuple[type["Reports"], tuple[()]]:
        return Reports, ()

    def zero(self, value: list[Message]) -> list[Message]:
        return []

    def addInPlace(self, value1: list[Message], value2: list[Message]) -> list[Message]:
        if self.channel is None:
            return value1 + value2
        for report in value2:
            self.channel.send({"report": report})
        return value1


class Job:
    """The waves of one job. Each is an RDD, from which Spark can make a lost block again."""

    numbering = threading.Lock()  # PySpark takes none to number accumulators, and jobs start on many threads

    def __init__(self, context: SparkContext, binary: str, channel: Channel, ticket: bytes) -> None:
        self.context, self.binary, self.channel = context, binary, channel
        self.group = f"usql-{secrets.token_hex(8)}"
        # Tickets and specs have credentials. Spark logs a task's properties, and keeps a broadcast value in files that
        # a killed process leaves. So keys travel in the tasks' function, which stays in memory if it is small.
        self.key = secrets.token_bytes(32)
        self.ticket = context.broadcast(masked(ticket, self.key))
        adder: Any = Reports(channel)
        with Job.numbering:
            self.reports: Any = context.accumulator([], adder)
        self.shuffled: dict[int, RDD[bytes]] = {}
        self.collected: dict[int, Any] = {}
        self.specs: list[Any] = []

    def serve(self) -> None:
        self.channel.send({"capacity": capacity(self.context)})
        running = None
        while True:
            message = self.channel.receive()
            if message and "wave" in message:
                running = threading.Thread(target=self.answer, args=(message["wave"],), daemon=True)
                running.start()
                continue
            while running and running.is_alive():  # it may not have reached Spark yet
                self.context.cancelJobGroup(self.group)
                running.join(0.2)
            if not message:
                break
        for value in [self.ticket, *self.specs, *self.collected.values()]:
            value.destroy()

    def answer(self, wave: Message) -> None:
        try:
            self.context.setJobGroup(self.group, f"usql {wave['name']}", interruptOnCancel=True)
            self.run(wave)
            self.channel.send({"done": True})
        except Exception as error:
            self.channel.send({"done": True, "error": str(error) or repr(error)})

    def run(self, wave: Message) -> None:
        binary, ticket, key, reports, number = self.binary, self.ticket, self.key, self.reports, wave["id"]
        spec_key = secrets.token_bytes(32)
        spec, reads = self.apart(masked(base64.b64decode(wave["spec"]), spec_key)), wave["reads"]
        broadcasts = [self.broadcast(earlier) for earlier in wave["broadcasts"] or []]

        def task(index: int, items: Iterable[bytes]) -> Iterator[bytes]:
            rest = iter(items)
            share = b"" if reads else next(rest)
            opening = [(0, masked(ticket.value, key)), (0, masked(spec.value, spec_key)), (index, share)]
            blocks = ((0, block) for block in itertools.chain(rest, *(each.value for each in broadcasts)))
            for tag, body in attempt(binary, itertools.chain(opening, blocks, [(END, b"")])):
                if tag == END:
                    reports.add([{"wave": number, "task": index, "body": base64.b64encode(body).decode()}])
                else:
                    yield struct.pack(">q", tag)
                    yield body

        if reads:  # they have one partitioner, so the union keeps their partitions
            source = self.context.union([self.shuffled[earlier] for earlier in reads])
        else:
            shares = [base64.b64decode(share or "") for share in wave["tasks"]]
            source = self.context.parallelize(shares, len(shares))
        output = source.mapPartitionsWithIndex(task)
        if wave["partitions"]:
            self.shuffled[number] = self.shuffle(output, wave["partitions"])
        else:
            output.collect()

    def apart(self, spec: bytes) -> Any:  # noqa: ANN401
        """Keeps a large spec out of the tasks' function, which PySpark would write to a file from 1 MiB on."""
        if len(spec) < 1 << 18:
            return SimpleNamespace(value=spec)
        self.specs.append(self.context.broadcast(spec))
        return self.specs[-1]

    def shuffle(self, output: Any, partitions: int) -> "RDD[bytes]":  # noqa: ANN401
        """Does what RDD.partitionBy does, but at once, and without holding and pickling the blocks."""
        jvm: Any = self.context._jvm
        output._bypass_serializer = True
        pairs = jvm.PairwiseRDD(output._jrdd.rdd()).asJavaPairRDD()
        shuffled = pairs.partitionBy(jvm.PythonPartitioner(partitions, 0))
        shuffled.keys().isEmpty()  # the least work that makes the tasks run, and brings no block here
        return RDD(jvm.PythonRDD.valueOfPair(shuffled), self.context, NoOpSerializer())

    def broadcast(self, wave: int) -> Any:  # noqa: ANN401
        if wave not in self.collected:
            self.collected[wave] = self.context.broadcast(self.shuffled[wave].collect())
        return self.collected[wave]


def size(conf: Any, key: str, unit: str = "Bytes") -> int:  # noqa: ANN401
    return int(getattr(conf._jconf, f"getSizeAs{unit}")(key, "0"))


def capacity(context: SparkContext) -> Message:
    conf: Any = context._conf
    cores = int(conf.get("spark.executor.cores", "1"))
    promised = [int(conf.get(f"spark.{key}", "0")) for key in ("executor.instances", "dynamicAllocation.maxExecutors")]
    slots = max(context.defaultParallelism, min(cores * max(promised), 1 << 15), int(conf.get("spark.cores.max", "0")))
    overhead = size(conf, "spark.executor.memoryOverhead", "Mb") << 20
    return {
        "slots": int(conf.get("spark.usql.slots", str(slots))),
        "taskMemory": size(conf, "spark.usql.taskMemory") or overhead // (2 * cores),
        "taskBytes": size(conf, "spark.usql.taskBytes"),
        "broadcastBytes": size(conf, "spark.usql.broadcastBytes"),
        "connections": int(conf.get("spark.usql.connections", "8")),
        "local": re.fullmatch(r"local(-cluster)?(\[.*\])?", str(context.master)) is not None,
    }


def start(settings: dict[str, str]) -> SparkContext:
    """Starts Spark, unless the platform has. Tasks take their memory outside the JVM's heap."""
    SparkContext._ensure_initialized()
    conf: Any = SparkConf().setAll(list(settings.items()))
    # Spark's own pattern misses some secrets, such as Azure's keys, which its event log and its pages would then show.
    endings = [re.escape(key.removeprefix("spark.hadoop.")) + "$" for key in settings]  # Hadoop gets a copy
    conf.set("spark.redaction.regex", "|".join([conf.get("spark.redaction.regex", REDACTED), *endings]))
    mebibytes = 2 * int(conf.get("spark.executor.cores", "1")) * (size(conf, "spark.usql.taskMemory") >> 20 or 1024)
    return SparkContext.getOrCreate(conf.setIfMissing("spark.executor.memoryOverhead", f"{mebibytes}m"))


class Server:
    """Takes the connections of processes on this machine that know the token."""

    def __init__(self, token: str) -> None:
        self.token = token
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]

    def accept(self) -> tuple[Channel, Message]:
        while True:
            channel = Channel(self.listener.accept()[0])
            channel.connection.settimeout(60)
            if hmac.compare_digest(str(channel.receive(limit=256)).encode(errors="replace"), self.token.encode()):
                channel.connection.settimeout(None)
                channel.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if opening := channel.receive():
                    return channel, opening
            channel.connection.close()

    def serve(self, context: SparkContext, usql: Path) -> None:
        context.addFile(str(usql))
        context.parallelize([0], 1).count()  # waits for executors, so that their cores are counted

        def serve_job(channel: Channel, opening: Message) -> None:
            with channel.connection, channel.reader:
                Job(context, usql.name, channel, base64.b64decode(opening["ticket"])).serve()

        def accept_all() -> None:
            while True:
                threading.Thread(target=serve_job, args=self.accept(), daemon=True).start()

        threading.Thread(target=accept_all, daemon=True).start()


def runnable(usql: Path, folder: str) -> Path:
    """Copies usql, since it may lie where nothing can be run, and a shared context may have another."""
    copy = Path(shutil.copyfile(usql, Path(folder, f"usql-{secrets.token_hex(8)}")))
    copy.chmod(0o700)
    return copy


def remove_copies(name: str, work: Path) -> None:
    """Removes each executor's usql, which the workers of a local-cluster would leave in Spark's home for good."""
    for copy in work.glob(f"*/{name}"):
        copy.unlink()


def serve_owner(usql: Path) -> None:
    """Serves jobs for as long as the process that started Spark keeps its connection."""
    server = Server(os.environ.pop("USQL_SPARK_TOKEN"))
    print(f"\nusql-driver-port {server.port}", flush=True)
    server.listener.settimeout(120)
    owner, opening = server.accept()
    server.listener.settimeout(None)
    gone = threading.Event()

    def watch_owner() -> None:
        owner.receive()
        gone.set()
        if context := SparkContext._active_spark_context:
            context.stop()  # which also ends the wait for executors

    watcher = threading.Thread(target=watch_owner, daemon=True)
    watcher.start()
    try:
        context = start(opening["conf"])
        if str(context.master).startswith("local-cluster"):
            atexit.register(remove_copies, usql.name, Path(os.environ["SPARK_HOME"], "work", context.applicationId))
        if not gone.is_set():
            server.serve(context, usql)
        owner.send({"done": True})
    except Exception as error:
        owner.send({"done": True, "error": str(error) or repr(error)})
    watcher.join()


def run_bundle(arguments: list[str], scratch: str) -> int:
    context = start({})
    folders = [Path(sys.argv[0]).resolve().parent, Path.cwd(), Path(SparkFiles.getRootDirectory())]
    home = next((folder for folder in folders if (folder / "usql").is_file()), None)
    if home is None:
        sys.exit("usql is not beside driver.py: submit the bundle's other files with it, as by --files")
    usql, server = runnable(home / "usql", scratch), Server(secrets.token_hex(16))
    server.serve(context, usql)
    environment = {**os.environ, "USQL_SPARK_DRIVER": f"{server.port}:{server.token}"}
    return subprocess.call([usql, "run", "--spark", "attached", *arguments], cwd=home, env=environment)


def main() -> None:
    serving = sys.argv[1:2] == ["--serve"]
    home = Path(__file__).parent if serving else None  # which usql removes, even if this process is killed
    with tempfile.TemporaryDirectory(prefix="usql-", dir=home) as scratch:
        if serving:
            serve_owner(runnable(Path(sys.argv[2]), scratch))
        elif status := run_bundle(sys.argv[1:], scratch):
            sys.exit(status)


if __name__ == "__main__":
    main()
