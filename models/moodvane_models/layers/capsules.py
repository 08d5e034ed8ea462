"""Squash and dynamic routing (Sabour, Frosst and Hinton, 2017)."""

from torch import Tensor


def squash(vectors: Tensor) -> Tensor:
    """Keep each vector's direction and take its length from s to s² / (1 + s²)."""
    squared = vectors.square().sum(dim=-1, keepdim=True)
    return vectors * (squared + 1e-12).sqrt() / (1 + squared)


def route(votes: Tensor, rounds: int) -> tuple[Tensor, Tensor]:
    """Votes [B, classes, N, D] of N lower capsules -> class capsules [B, classes, D] and couplings [B, classes, N].

    A vote of zeros, which is what padding casts, moves nothing.
    """
    agreement = votes.new_zeros(votes.shape[:3])
    for remaining in reversed(range(rounds)):
        couplings = agreement.softmax(dim=1)  # each lower capsule shares itself among the classes
        capsules = squash((couplings[:, :, None] @ votes)[:, :, 0].float())
        if remaining:
            agreement = agreement + (capsules[:, :, None] @ votes.transpose(2, 3))[:, :, 0]
    return capsules, couplings
