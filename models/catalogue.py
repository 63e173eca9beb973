"""What a user should know of each model of the zoo. Its story and diagram are read off the model."""

from dataclasses import dataclass

COUNTING = ("gibbs", "nuts", "svi", "em", "blocked", "sharded")
OPTIMISED = ("em", "nuts", "svi")
SAMPLED = ("gibbs", "nuts", "svi")

POOL = "The pool's mixture π has a Dirichlet prior, so a topic that empties can return."
CONTEXTS = "A word belongs to at most one context: overlapping windows are dealt out among their citations."
FOLDED = "A new text is folded in by its words, from a prior that leans toward its known {}."
LINK_SHARE = (
    "The weight of the links is one number for the corpus: documents are not normalised by their length."
)
VOLUMES = (
    "Links have no direction. η is fitted as each topic's expected number of links, under a weak Gamma prior."
)
CLUSTERS = "Each chain starts from a random clustering of text and links."
STRENGTHS = "A paper's references share one concentration, `inheritance`, however many they are."
SIDES = "A document with no link stands on the cited side."


@dataclass(frozen=True)
class Entry:
    paper: str
    needs: tuple[str, ...]
    """What the corpus must have besides words."""
    engines: tuple[str, ...]
    """The default first."""
    predicts_links: bool
    departures: tuple[str, ...]
    """Where ours differs from the paper's."""


CATALOGUE = {
    "lda": Entry(
        "Blei, Ng and Jordan 2003", (), COUNTING, False, ("It is sampled, where the paper is variational.",)
    ),
    "link-lda": Entry(
        "Erosheva, Fienberg and Lafferty 2004",
        ("links",),
        COUNTING,
        True,
        ("The topics and the table of links have Dirichlet priors, and are sampled.",),
    ),
    "link-plsa-lda": Entry(
        "Nallapati, Ahmed, Xing and Cohen 2008",
        ("links",),
        COUNTING,
        True,
        ("It is sampled, where the paper is variational.", POOL),
    ),
    "cite-lda": Entry(
        "Kataria, Mitra and Bhatia 2010",
        ("links",),
        COUNTING,
        True,
        (CONTEXTS, "With no mentions in the corpus it is Link-LDA."),
    ),
    "cite-plsa-lda": Entry(
        "Kataria, Mitra and Bhatia 2010",
        ("links",),
        COUNTING,
        True,
        (CONTEXTS, POOL, "A plain scan is the default; `citing_sweeps` gives the paper's nested schedule."),
    ),
    "plsa": Entry(
        "Hofmann 1999",
        (),
        ("em", "gibbs", "nuts", "svi", "blocked", "sharded"),
        False,
        ("EM is not tempered. It adds 0.001 to every count, so that no word has probability zero.",),
    ),
    "phits": Entry("Cohn and Hofmann 2001", ("links",), OPTIMISED, True, (LINK_SHARE,)),
    "pmtlm": Entry(
        "Zhu, Yan, Getoor and Moore 2013",
        ("links",),
        OPTIMISED,
        True,
        (VOLUMES, LINK_SHARE, CLUSTERS, "No local search follows EM."),
    ),
    "pmtlm-dc": Entry(
        "Zhu, Yan, Getoor and Moore 2013",
        ("links",),
        OPTIMISED,
        True,
        (
            "As for pmtlm.",
            "Each propensity has a prior worth one link, so a document with none can still be recommended.",
        ),
    ),
    "author-topic": Entry(
        "Rosen-Zvi, Griffiths, Steyvers and Smyth 2004",
        ("authors",),
        SAMPLED,
        False,
        ("An unsigned document gets an author of its own.", FOLDED.format("authors")),
    ),
    "copycat": Entry(
        "Dietz, Bickel and Scheffer 2007",
        ("links",),
        SAMPLED,
        False,
        (STRENGTHS, SIDES, FOLDED.format("references")),
    ),
    "citation-influence": Entry(
        "Dietz, Bickel and Scheffer 2007",
        ("links",),
        SAMPLED,
        False,
        ("As for copycat.", "The coin, the reference and the topic are drawn as one block."),
    ),
    "rtm": Entry(
        "Chang and Blei 2009",
        ("links",),
        ("gibbs",),
        True,
        (
            "It is sampled, where the paper is variational, and it has the exponential link only.",
            "The pseudo non-links are a sample of real pairs. The paper's are pairs of average documents, "
            "which gives the largest topics the largest η.",
            CLUSTERS,
        ),
    ),
    "topic-link-lda": Entry(
        "Liu, Niculescu-Mizil and Gryc 2009",
        ("links", "authors"),
        SAMPLED,
        True,
        (
            "It is sampled, where the paper is variational.",
            "A document's community is its first author's, and non-links are subsampled.",
            "Gibbs needs fixed Dirichlet priors on `doc_topics` and `author_communities`. Others go to NUTS.",
        ),
    ),
    "topic-block": Entry(
        "Ho, Eisenstein and Xing 2012",
        ("links",),
        ("gibbs",),
        True,
        (
            "The tree is fixed and balanced, with Dirichlet priors on paths and levels, where the "
            "paper's grows by a nested Chinese restaurant process.",
            "`doc_topics` and `path_weights` take fixed Dirichlet priors only.",
            "Links have no direction, and a node has one density, not one for each pair of its children.",
            CLUSTERS,
        ),
    ),
}
