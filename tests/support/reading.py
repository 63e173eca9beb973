"""A corpus in words and ids, for tests of how it was read."""


def words(corpus, id):
    return [corpus.vocabulary[word] for word in corpus.query(corpus.row(id)).words]


def links(corpus):
    return {(corpus.ids[citing], corpus.ids[cited]) for citing, cited in corpus.links}


def marked(corpus, id):
    """A document's tokens as one text, with `@id` where it mentions another."""
    tokens = words(corpus, id)
    for cited, position in sorted(corpus.query(corpus.row(id)).mentions.tolist(), key=lambda m: m[::-1])[
        ::-1
    ]:
        tokens.insert(position, f"@{corpus.ids[cited]}")
    return " ".join(tokens)
