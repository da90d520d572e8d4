"""A pretrained encoder with heads that give, for each word, the label of which it would be the value."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from transformers import AutoModel

from labels import ASKS, ASPECTS, FLAGS, RELATIONS, ROLES

MODES = [*ASPECTS, *ASKS, "none"]
POINTERS = ["value", *ROLES]  # a question's value is pointed to, and a message's values are tagged
_WIDTH = 24  # of one pointer's query and key
_REACH = 24  # words, past which all distances are alike


class _Dropout(nn.Module):
    """Masks are cut from one long draw. On a CPU, drawing each anew takes a tenth of a step."""

    _KEPT = (torch.rand(2**22, generator=torch.Generator().manual_seed(0)) > 0.1).bfloat16() / 0.9

    def forward(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        start = int(torch.randint(len(self._KEPT) - states.numel(), ()))
        return states * self._KEPT[start : start + states.numel()].view_as(states)


class Network(nn.Module):
    def __init__(self, base: str, hints: int) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            base, add_pooling_layer=False, attn_implementation="eager", attention_probs_dropout_prob=0.0
        )
        # Words that training never sees then keep their places among those that it does.
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        for layer in self.encoder.encoder.layer:
            layer.output.dropout = layer.attention.output.dropout = _Dropout()
        size, ends = self.encoder.config.hidden_size, 2 * len(POINTERS)
        self.sizes = [3, len(RELATIONS), len(MODES), len(FLAGS)]
        self.hidden = nn.Sequential(nn.Linear(2 * size, size), nn.GELU(), nn.LayerNorm(size), nn.Dropout(0.1))
        self.classes = nn.Linear(size, sum(self.sizes))
        self.query, self.key = nn.Linear(size, ends * _WIDTH), nn.Linear(size, ends * _WIDTH)
        self.distance = nn.Embedding(2 * _REACH + 2, ends)
        self.hints_in, self.hints_out = nn.Linear(hints, size, bias=False), nn.Linear(hints, 2 * size, bias=False)
        for part in (self.distance, self.hints_in, self.hints_out):
            nn.init.zeros_(part.weight)

    def forward(
        self, pieces: Tensor, asking: Tensor, firsts: Tensor, lasts: Tensor, hints: Tensor
    ) -> tuple[Tensor, ...]:
        """`firsts` and `lasts` are each word's pieces. Word 0 stands for the whole text, and as a target for none.

        Gives the scores of tags (outside, first, further), relations, modes, flags, and each pointer's two ends.
        """
        visible = torch.where(pieces > 0, 0.0, -1e4)[:, None, None, :]
        states = self.encoder.embeddings(input_ids=pieces, token_type_ids=asking[:, None].expand_as(pieces))
        states = states + self.hints_in(hints)
        for layer in self.encoder.encoder.layer:
            states = layer(states, attention_mask=visible)
        rows = torch.arange(pieces.shape[0])[:, None]
        shown = (pieces > 0)[..., None]
        whole = (states * shown).sum(1, keepdim=True) / shown.sum(1, keepdim=True)
        both = torch.cat([states[rows, firsts], torch.where(lasts[..., None] > 0, states[rows, lasts], whole)], -1)
        words = self.hidden(both + self.hints_out(hints[rows, firsts]))
        query, key = (part(words).unflatten(-1, (-1, _WIDTH)).transpose(1, 2) for part in (self.query, self.key))
        places = torch.arange(firsts.shape[1])
        apart = (places[None, :] - places[:, None]).clamp(-_REACH, _REACH) + _REACH + 1
        nearness = 3 * self.distance(apart * (places > 0)).permute(2, 0, 1)
        pointers = (query @ key.transpose(2, 3) / _WIDTH**0.5 + nearness).transpose(1, 2)
        padding = torch.where((firsts > 0) | (places == 0), 0.0, -1e4)[:, None, None, :]
        return *self.classes(words).split(self.sizes, -1), pointers + padding
