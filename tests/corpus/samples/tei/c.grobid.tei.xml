<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><fileDesc>
<titleStmt><title>An open toolkit for phrase decoding</title></titleStmt>
<publicationStmt><date when="2007-05-01"/></publicationStmt>
<sourceDesc><biblStruct><analytic>
<author><persName><forename>Di</forename><surname>Dahl</surname></persName></author>
</analytic><idno type="DOI">10.1000/ccc</idno></biblStruct></sourceDesc>
</fileDesc></teiHeader>
<text>
<body><div><p>Decoders borrow <ref type="bibr" target="#b0">(Abel, 1999;</ref><ref type="bibr" target="#b1">Brück and Cole, 2003)</ref> ideas.<formula>skipped</formula></p></div></body>
<back><div type="references"><listBibl>
<biblStruct xml:id="b0"><analytic><title>Lexical heads in statistical grammars</title></analytic></biblStruct>
<biblStruct xml:id="b1"><analytic><title>TUNING WEIGHTS FOR MACHINE TRANSLATION</title></analytic></biblStruct>
<biblStruct xml:id="b2"><analytic><title>Zebra stripes</title></analytic></biblStruct>
</listBibl></div></back>
</text>
</TEI>
