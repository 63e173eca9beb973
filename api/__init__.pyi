from . import corpus as corpus
from . import evaluation as evaluation
from . import inference as inference
from . import models as models
from . import prediction as prediction
from .corpus import Corpus as Corpus
from .corpus import Document as Document
from .corpus import load as load
