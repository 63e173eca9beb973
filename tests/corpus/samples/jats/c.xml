<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE article SYSTEM "JATS-archivearticle1.dtd">
<article>
<front><article-meta>
<article-id pub-id-type="pmid">3</article-id>
<article-id pub-id-type="doi">10.1000/ccc</article-id>
<title-group><article-title>An open toolkit for phrase decoding</article-title></title-group>
<contrib-group>
<contrib contrib-type="author"><name><surname>Dahl</surname><given-names>Di</given-names></name></contrib>
</contrib-group>
<pub-date><year>2007</year></pub-date>
</article-meta></front>
<body><p>Decoders borrow [<xref ref-type="bibr" rid="r1">1</xref>–<xref ref-type="bibr" rid="r3">3</xref>] ideas.<xref ref-type="fig" rid="f1">Figure</xref></p></body>
<back><ref-list>
<ref id="r1"><element-citation><source>Trees</source><pub-id pub-id-type="pmid">1</pub-id></element-citation></ref>
<ref id="r2"><mixed-citation>Brück B, Cole C. Tuning weights for machine translation. Transl Lett 2003.</mixed-citation></ref>
<ref id="r3"><element-citation><article-title>Zebra stripes</article-title></element-citation></ref>
</ref-list></back>
</article>
