# Saxon makes XSL-FO with XSLT 3, FOP lays it out as a PDF, and PDFBox renders a page through Java 2D.
#: jdks 17
#: packages libsaxonhe-java fop libpdfbox2-java
#: timeout 300
#: modes tiered
#: on-request
#: home
set -eo pipefail
J=/usr/share/java
$VM -cp $J/Saxon-HE.jar net.sf.saxon.Transform -it:main -xsl:"$CASE/primes.xsl" -o:primes.fo
sha256sum primes.fo
fop -q primes.fo primes.pdf
java -Djava.awt.headless=true -cp "$J/pdfbox2.jar:$J/fontbox2.jar:$J/commons-logging.jar:$BUILT" Render primes.pdf
