// Dijkstra's algorithm over lists, a priority queue and boxed keys.
import helpers.Benchmark;
import java.util.*;

public class ShortestPaths extends Benchmark {
    static class Edge { final int to, cost; Edge(int to, int cost) { this.to = to; this.cost = cost; } }

    @Override protected long iteration(int round) {
        Random random = new Random(round);
        List<List<Edge>> edges = new ArrayList<>();
        for (int node = 0; node < 5000; node++) {
            edges.add(new ArrayList<>());
            for (int i = 0; i < 6; i++) edges.get(node).add(new Edge(random.nextInt(5000), 1 + random.nextInt(99)));
        }
        long sum = 0;
        for (int start = 0; start < 20; start++) {
            Map<Integer, Integer> distances = new HashMap<>();
            PriorityQueue<Edge> queue = new PriorityQueue<>(Comparator.comparingInt(edge -> edge.cost));
            queue.add(new Edge(start, 0));
            for (Edge next; (next = queue.poll()) != null; ) {
                if (distances.putIfAbsent(next.to, next.cost) != null) continue;
                sum += next.cost;
                for (Edge edge : edges.get(next.to)) if (!distances.containsKey(edge.to)) queue.add(new Edge(edge.to, next.cost + edge.cost));
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception { new ShortestPaths().time(args); }
}
