"""The embedding layers, the chain head and a collate function for PyTorch."""

from runebook._chain_head import ChainHead
from runebook._code_embedding import CodeEmbedding
from runebook._collate import collate
from runebook._text_embedding import TextEmbedding

__all__ = ["ChainHead", "CodeEmbedding", "TextEmbedding", "collate"]
