import helpers.Rounds;
import java.nio.file.Path;
import java.util.Random;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;

public class Catalogue {
    /** A few words are common and most are rare, as in real text. */
    static String word(Random random) {
        return "w" + Integer.toString((int) Math.pow(20_000, random.nextDouble()) * 7919, 36);
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        String[] texts = new String[6000];
        for (int i = 0; i < texts.length; i++) {
            StringBuilder text = new StringBuilder();
            for (int words = 40 + random.nextInt(160); words > 0; words--) text.append(word(random)).append(' ');
            texts[i] = text.toString();
        }
        try (Directory directory = new MMapDirectory(Path.of("index"))) {
            Rounds.time(20, round -> index(directory, texts) + search(directory, new Random(round)));
        }
    }

    static long index(Directory directory, String[] texts) throws Exception {
        IndexWriterConfig config = new IndexWriterConfig(new EnglishAnalyzer()).setOpenMode(IndexWriterConfig.OpenMode.CREATE);
        try (IndexWriter writer = new IndexWriter(directory, config.setMergeScheduler(new SerialMergeScheduler()))) {
            for (String text : texts) {
                Document document = new Document();
                document.add(new TextField("text", text, Field.Store.YES));
                document.add(new IntPoint("length", text.length()));
                writer.addDocument(document);
            }
            return writer.getDocStats().numDocs;
        }
    }

    static long search(Directory directory, Random random) throws Exception {
        long sum = 0;
        try (DirectoryReader reader = DirectoryReader.open(directory)) {
            IndexSearcher searcher = new IndexSearcher(reader);
            searcher.setQueryCache(null);
            for (int i = 0; i < 1500; i++) {
                BooleanQuery.Builder query = new BooleanQuery.Builder();
                query.add(new TermQuery(new Term("text", word(random))), BooleanClause.Occur.SHOULD);
                query.add(new PhraseQuery(5, "text", word(random), word(random)), BooleanClause.Occur.SHOULD);
                query.add(IntPoint.newRangeQuery("length", 300, 400 + random.nextInt(800)), BooleanClause.Occur.FILTER);
                for (ScoreDoc hit : searcher.search(query.build(), 2).scoreDocs) sum = sum * 31 + searcher.doc(hit.doc).get("text").length();
            }
        }
        return sum;
    }
}
