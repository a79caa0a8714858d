# The Vector API's operations on every type of lane, at the edges of their ranges.
#: jdks 17 21 25
#: modes tiered
#: compiled IntLanes.arithmetic DoubleLanes.questions
$VM -Xbatch --add-modules jdk.incubator.vector -cp "$BUILT" Lanes
