<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc>
<titleStmt><title>Lexical heads in statistical grammars</title></titleStmt>
<publicationStmt><date when="1999-05-01"/></publicationStmt>
<sourceDesc><biblStruct><analytic>
<author><persName><forename>Ann</forename><surname>Abel</surname></persName></author>
</analytic><idno type="DOI">10.1000/aaa</idno></biblStruct></sourceDesc>
</fileDesc></teiHeader>
<text>
<body><div><p>Trees need heads, naïve or not.</p></div></body>
<back><div type="references"><listBibl>

</listBibl></div></back>
</text>
</TEI>
