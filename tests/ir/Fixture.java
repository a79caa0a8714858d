// The classes that the graphs name. Every state is at the start of T.m.
class T { static void m() {} }
class Point { int x, y; volatile int flag; }
class Link { Link next; int weight; }
class Count { int n; }
class Ratio { float r; }
class Cell { Object value; }
class Numbers { Number last; }
