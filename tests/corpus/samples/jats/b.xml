<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE article SYSTEM "JATS-archivearticle1.dtd">
<article>
<front><article-meta>
<article-id pub-id-type="pmid">2</article-id>
<article-id pub-id-type="doi">10.1000/bbb</article-id>
<title-group><article-title>Tuning weights for machine translation</article-title></title-group>
<contrib-group>
<contrib contrib-type="author"><name><surname>Brück</surname><given-names>Bo</given-names></name></contrib>
<contrib contrib-type="author"><name><surname>Cole</surname><given-names>Cy</given-names></name></contrib>
</contrib-group>
<pub-date><year>2003</year></pub-date>
</article-meta></front>
<body><p>Parsers help Abel (<xref ref-type="bibr" rid="r1">1999</xref>) align<italic>ment</italic>.</p></body>
<back><ref-list>
<ref id="r1"><element-citation><pub-id pub-id-type="doi">10.1000/AAA</pub-id></element-citation></ref>
</ref-list></back>
</article>
