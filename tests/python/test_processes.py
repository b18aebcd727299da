"""The extension at the interpreter's exit, across fork, and under a signal."""

import signal
import subprocess
import sys

import numpy as np
import pytest
import runebook


def run(code):
    subprocess.run([sys.executable, "-c", code], check=True, timeout=300)


@pytest.mark.parametrize(
    "call",
    [
        "tokenizer([text] * 9)",
        "book.decode(book.dense(text))",
        "book.indices([104, 105])",
        "book.indices(Slow())",
        "tokenizer(nap('a') for _ in range(9))",
        "tokenizer([Slow()])",
        "chain.sample(lambda rows, prefixes: nap([[0.0] * 256]), 1)",
    ],
)
def test_a_daemon_thread_may_be_inside_a_call_at_exit(call):
    # The last object naps while it is freed, so the thread wakes up during the exit.
    run(f"""import runebook, sys, threading, time, numpy
tokenizer, book, text = runebook.Tokenizer(), runebook.Codebook(), "é" * 9000
chain = runebook.Chain("segment-1")
def nap(result): time.sleep(0.001); return result
class Slow:
    def __array__(self, *_, **__): return nap(numpy.array([104]))
    def as_py(self): return nap("a")
class Last:
    def __del__(self, sleep=time.sleep): sleep(0.05)
sys.last = Last()
def work():
    while True: {call}
for _ in range(3): threading.Thread(target=work, daemon=True).start()
time.sleep(0.03)""")


@pytest.mark.parametrize(
    "call", ["book.bits(chinese)", "book.decode(noise)", "runebook.normalize(chinese, form)"]
)
def test_a_child_works_whenever_it_is_forked(call):
    run(f"""import itertools, os, signal, threading, time, warnings, numpy, runebook
warnings.simplefilter("ignore")
chinese = "".join(map(chr, range(0x4E00, 0xA000)))
noise = numpy.random.default_rng(0).normal(size=(4, 192))
for attempt, form in zip(range(30), itertools.cycle(["nfc", "nfkc", "nfkc-casefold"])):
    book = runebook.Codebook("rs-4")
    thread = threading.Thread(target=lambda: {call})
    thread.start()
    time.sleep(attempt / 1e5)
    if os.fork() == 0:
        signal.alarm(20)
        {call}
        os._exit(0)
    assert os.wait()[1] == 0
    thread.join()""")


def noise(rows, columns):
    return np.broadcast_to(
        np.random.default_rng(0).normal(size=(1, 8, columns)), (rows // 8, 8, columns)
    )


def clean_then_noisy():
    """The calling thread has finished its half long before the other."""
    book = runebook.Codebook("rs-4")
    book.top_k(np.concatenate([np.zeros((2048, 192)), *noise(2048, 192)]), 2000, threads=2)


LONG_CALLS = {
    "sample": lambda: runebook.Codebook("rs-4").sample(noise(80_000, 192), top_p=0.9),
    "top_k": lambda: runebook.Codebook("rs-4").top_k(noise(8000, 192), 2000),
    "scan": lambda: runebook.Codebook("utf8:4/utf8bits+cycle:9").top_k(noise(80_000, 41), 50),
    "threads": clean_then_noisy,
    "words": lambda: runebook.Vocabulary(["a" * 60_000 + str(i) for i in range(2000)]),
}


@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_ctrl_c_ends_a_long_call(call):
    """A handler that runs three times within one call did not wait for that call to end."""
    stacks = []

    def handler(_, frame):
        place = (frame.f_code, frame.f_lasti)
        if stacks[-2:] == [place] * 2:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt
        stacks.append(place)
        runebook.Codebook("rs-1").decode(np.ones((99, 64)))  # A handler may use the library.

    before = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert runebook.Codebook("rs-4").decode(runebook.Codebook("rs-4").dense("é")) == "é"
