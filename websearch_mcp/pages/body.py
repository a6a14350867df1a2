"""The memory that one download holds. Only a few are large at a time, and small ones never wait for those."""

import asyncio

LARGE_BYTES = 1_000_000


class Body:
    def __init__(self, large_ones: asyncio.Semaphore) -> None:
        self.data = bytearray()
        self._large_ones = large_ones
        self._is_large = False

    async def add(self, chunk: bytes) -> None:
        if not self._is_large and len(self.data) + len(chunk) > LARGE_BYTES:
            self._is_large = await self._large_ones.acquire()
        self.data += chunk

    def close(self) -> None:
        self.data.clear()  # An error's traceback would keep the bytes until the next garbage collection.
        if self._is_large:
            self._large_ones.release()
