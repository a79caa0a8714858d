import java.io.File;
import java.util.Arrays;
import org.apache.pdfbox.pdmodel.PDDocument;

public class Render {
    public static void main(String[] args) throws Exception {
        try (PDDocument document = PDDocument.load(new File(args[0]))) {
            System.out.println(document.getNumberOfPages() + " " + new org.apache.pdfbox.text.PDFTextStripper().getText(document).hashCode());
            var image = new org.apache.pdfbox.rendering.PDFRenderer(document).renderImage(0);
            System.out.println(Arrays.hashCode(image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth())));
        }
    }
}
