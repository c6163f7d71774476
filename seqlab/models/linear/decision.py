"""Linear decision functions: they rank paths, and give no probabilities."""

from seqlab.errors import OptionError
from seqlab.models.linear.base import LinearModel
from seqlab.models.linear.likelihood import dropout_option
from seqlab.options import choice, model_class, number
from seqlab.training.losses import hinge_loss, perceptron_loss
from seqlab.training.optimisers import AdaGrad, Averaging, Optimiser


@model_class
class Perceptron(LinearModel):
    """The averaged structured perceptron, which learns from its mistakes.

    Examples
    --------
    >>> import seqlab
    >>> seqlab.Perceptron().fit([["the", "dog"]], [["DET", "NOUN"]]).predict([["the", "dog"]])
    [['DET', 'NOUN']]
    """

    method = "perceptron"
    _loss = perceptron_loss

    def _optimiser(self) -> Optimiser:
        return Averaging(self.seed)


@model_class
class SVM(LinearModel):
    """The structured support vector machine: the true path must beat each other by a margin for every mistake.

    It is maximum entropy discrimination with a Gaussian prior on the weights. With a Laplace prior, and the likeliest
    weights in place of their mean, most of them are zero.

    Examples
    --------
    >>> import seqlab
    >>> seqlab.SVM().fit([["the", "dog"]], [["DET", "NOUN"]]).predict([["the", "dog"]])
    [['DET', 'NOUN']]
    """

    method = "svm"
    _loss = hinge_loss

    dropout: float | None = dropout_option()
    prior: str = choice("gaussian", "gaussian", "laplace", help="Of the weights. Laplace's gives a sparse model.")
    c1: float | None = number(None, 0, help="For the Laplace prior: its rate. More leaves fewer weights. Default: 1.4.")

    def _optimiser(self) -> Optimiser:
        if self.c1 is not None and self.prior != "laplace":
            raise OptionError("For an SVM, c1 belongs to prior='laplace'.")
        if self.prior == "gaussian":
            return AdaGrad(self.dropout, self.seed)
        # The penalty does some of dropout's work, and takes more passes to settle.
        return AdaGrad(0.1 if self.dropout is None else self.dropout, self.seed, 2, 1.4 if self.c1 is None else self.c1)
