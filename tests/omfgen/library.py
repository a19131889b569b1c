"""Packs object modules into an OMF library, with its dictionary and, if wanted, an extended dictionary."""

from collections.abc import Iterator, Sequence
from itertools import count

from .records import ObjectWriter, Record, counted, word

BLOCK_SIZE = 512
BUCKETS = 37
FULL = 0xFF


def rotate_left(value: int, bits: int) -> int:
    return (value << bits | value >> (16 - bits)) & 0xFFFF


def name_hash(name: str, blocks: int) -> tuple[int, int, int, int]:
    """Returns the first block, the block step, the first bucket and the bucket step."""
    text = [c | 0x20 for c in counted(name)]
    block = block_step = bucket = bucket_step = 0
    for front, back in zip(text[:-1], reversed(text)):
        block = rotate_left(block, 2) ^ front
        bucket_step = rotate_left(bucket_step, 14) ^ front
        bucket = rotate_left(bucket, 14) ^ back
        block_step = rotate_left(block_step, 2) ^ back
    return block % blocks, block_step % blocks or 1, bucket % BUCKETS, bucket_step % BUCKETS or 1


def insert(blocks: list[bytearray], name: str, page: int) -> bool:
    number, block_step, bucket, bucket_step = name_hash(name, len(blocks))
    entry = counted(name) + word(page)
    for _ in blocks:
        block = blocks[number]
        for _ in range(BUCKETS):
            if not block[bucket]:
                start = block[BUCKETS] * 2
                if start + len(entry) >= FULL * 2:
                    block[BUCKETS] = FULL
                    break
                block[bucket] = start // 2
                block[start:start + len(entry)] = entry
                block[BUCKETS] = (start + len(entry) + 1) // 2
                return True
            bucket = (bucket + bucket_step) % BUCKETS
        number = (number + block_step) % len(blocks)
    return False


def primes(start: int) -> Iterator[int]:
    return (n for n in count(max(start, 2)) if all(n % d for d in range(2, int(n ** 0.5) + 1)))


def dictionary(entries: Sequence[tuple[str, int]]) -> bytes:
    least = max(len(entries) // 30, sum(len(name) + 4 for name, _ in entries) // 400)
    sizes = primes(least)
    while True:
        blocks = [bytearray(BLOCK_SIZE) for _ in range(next(sizes))]
        for block in blocks:
            block[BUCKETS] = (BUCKETS + 1) // 2
        if all(insert(blocks, name, page) for name, page in entries):
            return b"".join(blocks)


def extended_dictionary(modules: Sequence[ObjectWriter], pages: Sequence[int], case_sensitive: bool) -> bytes:
    def fold(name: str) -> str:
        return name if case_sensitive else name.upper()

    owner = {fold(name): number for number, module in enumerate(modules) for name in module.publics}
    table, lists = b"", b""
    for number, module in enumerate(modules):
        needs = sorted({owner.get(fold(name), number) for name in module.externals} - {number})
        table += word(pages[number]) + word(4 * (len(modules) + 1) + len(lists))
        lists += b"".join(map(word, [len(needs), *needs]))
    body = word(len(modules)) + table + bytes(4) + lists
    return bytes([Record.EXTENDED_DICTIONARY]) + word(len(body)) + body


def build_library(modules: Sequence[ObjectWriter], page_size: int = 16, extended: bool = False,
                  case_sensitive: bool = False) -> bytes:
    """The page size is doubled until every page number fits a word."""
    while sum(len(module.data) // page_size + 1 for module in modules) >= 0xFFFF:
        page_size *= 2
    out = bytearray(page_size)
    pages = []
    for module in modules:
        pages.append(len(out) // page_size)
        out += module.data + bytes(-len(module.data) % page_size)
    padding = -(len(out) + 3) % BLOCK_SIZE
    out += bytes([Record.LIBRARY_END]) + word(padding) + bytes(padding)
    blocks = dictionary([(name, page) for module, page in zip(modules, pages)
                         for name in (module.name + "!", *module.publics)])
    out[:10] = (bytes([Record.LIBRARY_HEADER]) + word(page_size - 3) + len(out).to_bytes(4, "little")
                + word(len(blocks) // BLOCK_SIZE) + bytes([case_sensitive]))
    return bytes(out) + blocks + (extended_dictionary(modules, pages, case_sensitive) if extended else b"")
