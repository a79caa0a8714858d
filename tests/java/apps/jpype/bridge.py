import sys
import threading

import jpype
import jpype.imports

jpype.startJVM("-Xmx128m", "-ea")

from java.lang import Integer, NumberFormatException, System, Thread
from java.math import BigInteger
from java.util import ArrayList, Arrays, Collections
from java.util.concurrent import Executors
from java.util.stream import IntStream

print("the same VM", System.getProperty("java.vm.name") == sys.argv[1])
print(BigInteger.valueOf(3).pow(5000).mod(BigInteger.valueOf(1_000_003)))


@jpype.JImplements("java.util.Comparator")
class ByLength:
    @jpype.JOverride
    def compare(self, left, right):
        return len(left) - len(right)

    @jpype.JOverride
    def equals(self, other):
        return self is other


words = ArrayList(["süß", "a", "longest", "four"])
Collections.sort(words, ByLength())
print(words)
print(IntStream.range(0, 20_000).map(lambda n: n % 7).sum())

numbers = jpype.JArray(jpype.JInt)([(n * 7919) % 10_007 for n in range(50_000)])
Arrays.sort(numbers)
print(sum(memoryview(bytes(memoryview(numbers))).cast("i")[:1000]))

try:
    Integer.parseInt("none")
except NumberFormatException as error:
    print(error.getMessage())

pool = Executors.newFixedThreadPool(2)
print(pool.submit(jpype.JProxy("java.util.concurrent.Callable", {"call": lambda: "called from a Java thread"})).get())
pool.shutdown()

thread = threading.Thread(target=lambda: print("a Python thread is a daemon", Thread.currentThread().isDaemon()))
thread.start()
thread.join()
System.gc()
