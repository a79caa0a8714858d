<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="http://www.w3.org/1999/XSL/Format">
  <xsl:template name="main">
    <root>
      <layout-master-set><simple-page-master master-name="page" margin="2cm"><region-body/></simple-page-master></layout-master-set>
      <page-sequence master-reference="page">
        <flow flow-name="xsl-region-body">
          <xsl:for-each-group select="for $n in 2 to 20000 return $n[every $d in 2 to min(($n - 1, 142)) satisfies $n mod $d != 0]" group-by=". idiv 200">
            <block border="thin solid blue" text-align="justify"><xsl:value-of select="current-group() ! format-integer(., 'w')" separator=", "/></block>
          </xsl:for-each-group>
        </flow>
      </page-sequence>
    </root>
  </xsl:template>
</xsl:stylesheet>
