<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc>
<titleStmt><title>Tuning weights for machine translation</title></titleStmt>
<publicationStmt><date when="2003-05-01"/></publicationStmt>
<sourceDesc><biblStruct><analytic>
<author><persName><forename>Bo</forename><surname>Brück</surname></persName></author>
<author><persName><forename>Cy</forename><surname>Cole</surname></persName></author>
</analytic><idno type="DOI">10.1000/bbb</idno></biblStruct></sourceDesc>
</fileDesc></teiHeader>
<text>
<body><div><p>Parsers help <ref type="bibr">(Abel, 1999)</ref> alignment.</p></div></body>
<back><div type="references"><listBibl>
<biblStruct xml:id="b0"><analytic><idno type="DOI">10.1000/AAA</idno></analytic></biblStruct>
</listBibl></div></back>
</text>
</TEI>
