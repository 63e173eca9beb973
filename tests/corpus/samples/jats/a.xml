<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE article SYSTEM "JATS-archivearticle1.dtd">
<article>
<front><article-meta>
<article-id pub-id-type="pmid">1</article-id>
<article-id pub-id-type="doi">10.1000/aaa</article-id>
<title-group><article-title>Lexical heads in statistical grammars</article-title></title-group>
<contrib-group>
<contrib contrib-type="author"><name><surname>Abel</surname><given-names>Ann</given-names></name></contrib>
</contrib-group>
<pub-date><year>1999</year></pub-date>
</article-meta></front>
<body><p>Trees need heads, na&iuml;ve or not.</p></body>
<back><ref-list>

</ref-list></back>
</article>
