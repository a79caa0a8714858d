import helpers.Rounds;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.transform.*;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.*;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;

public class Transforms {
    static final String SHEET = """
        <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
          <xsl:template match="/orders">
            <table><xsl:apply-templates select="order[@state != 'void']"><xsl:sort select="customer"/></xsl:apply-templates></table>
          </xsl:template>
          <xsl:template match="order">
            <tr id="{@id}"><td><xsl:value-of select="translate(customer, 'abc', 'ABC')"/></td><td><xsl:value-of select="sum(line/@cents)"/></td></tr>
          </xsl:template>
        </xsl:stylesheet>
        """;

    static byte[] orders(Random random) {
        StringBuilder xml = new StringBuilder("<orders>");
        for (int id = 0; id < 10_000; id++) {
            xml.append("<order id='").append(id).append("' state='").append(random.nextInt(5) == 0 ? "void" : "paid").append("'>\n");
            xml.append("<customer>caf\u00e9 &amp; bar ").append(random.nextInt(3000)).append("</customer>\n");
            for (int line = random.nextInt(6); line >= 0; line--) xml.append("<line cents='").append(random.nextInt(9999)).append("'>item</line>\n");
            xml.append("</order>");
        }
        return xml.append("</orders>").toString().getBytes(StandardCharsets.UTF_8);
    }

    public static void main(String[] args) throws Exception {
        Templates sheet = TransformerFactory.newInstance().newTemplates(new StreamSource(new StringReader(SHEET)));
        Rounds.time(8, round -> {
            Document document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new ByteArrayInputStream(orders(new Random(round))));
            String large = XPathFactory.newInstance().newXPath().evaluate("count(//order[line/@cents > 9000])", document);
            StringWriter page = new StringWriter();
            sheet.newTransformer().transform(new DOMSource(document), new StreamResult(page));
            return page.toString().hashCode() + Long.parseLong(large);
        });
    }
}
