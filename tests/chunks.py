"""Work for the pool's tests, in a module that workers can import."""

import os


def process_id(_):
    return os.getpid()


def die():
    os._exit(1)


def die_once(flag):
    if not flag.exists():
        flag.touch()
        die()
    return "alive"
