"""What is known of the meaning of a corpus. Each part is made when it is first needed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from explain_audit.analyses.common.claims import Claims, claims_of
from explain_audit.analyses.common.clauses import Clauses, Embed
from explain_audit.analyses.common.corpus import Corpus
from explain_audit.core.errors import InputError, Notice
from explain_audit.metrics.embedding.embedder import embedder_for

#: The code of the notice that the small model could not be had.
NO_MODEL = "discover_no_model"


@dataclass(frozen=True)
class Meaning:
    """A corpus with its clauses and claims.

    An audit that scores no depth may be meant to run without any model. It then has no claims,
    and says so.
    """

    corpus: Corpus

    @cached_property
    def clauses(self) -> Clauses:
        return Clauses.of(self.corpus)

    @cached_property
    def _model(self) -> str | InputError:
        try:
            return embedder_for(self.corpus.sample.plan).clause_version()
        except InputError as error:
            return error

    @property
    def model_version(self) -> str:
        """It is blank if there is no model."""
        return self._model if isinstance(self._model, str) else ""

    @property
    def embed(self) -> Embed | None:
        return embedder_for(self.corpus.sample.plan).embed_clauses if self.model_version else None

    @property
    def packages(self) -> tuple[str, ...]:
        """The packages that run the model, if there is one."""
        return ("onnx", "onnxruntime", "safetensors", "tokenizers") if self.model_version else ()

    @property
    def notices(self) -> list[Notice]:
        if self.model_version:
            return []
        message = (
            "Claims, concerns and themes were not compared, and synonyms count apart, for want of "
            f"the small model. {self._model}"
        )
        return [Notice(NO_MODEL, message, warning=False)]

    @cached_property
    def claims(self) -> Claims:
        if not self.embed:
            none = sparse.csc_array((len(self.clauses), 0), dtype=np.int8)
            return Claims([], none, none)
        return claims_of(self.corpus, self.clauses, self.embed, self.model_version)
