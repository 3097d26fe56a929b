"""Writes a small model of llama's architecture with seeded random weights: write_model.py FILE"""

import sys

import gguf  # type: ignore[import]
import numpy
from numpy.typing import NDArray

LAYERS, WIDTH, HIDDEN, HEADS, CONTEXT = 2, 256, 512, 4, 256


def add_vocabulary(writer: gguf.GGUFWriter) -> int:
    """Any text can be read as bytes. Each other token prints as a word of its own."""
    kinds = gguf.TokenType
    tokens = {"<unk>": kinds.UNKNOWN, "<s>": kinds.CONTROL, "</s>": kinds.CONTROL}
    tokens |= {f"<0x{byte:02X}>": kinds.BYTE for byte in range(256)}
    tokens |= {f"\u2581w{number}": kinds.NORMAL for number in range(512 - len(tokens))}
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(tokens))
    writer.add_token_types(list(tokens.values()))
    writer.add_token_scores([0.0] * len(tokens))
    return len(tokens)


def add_weights(writer: gguf.GGUFWriter, tokens: int) -> None:
    random = numpy.random.RandomState(1)

    def matrix(rows: int, columns: int) -> NDArray[numpy.float32]:
        values = random.standard_normal((rows, columns)) / columns**0.5
        return numpy.asarray(values, numpy.float32)

    ones = numpy.ones(WIDTH, numpy.float32)
    output = matrix(tokens, WIDTH)
    # So the model never ends its answer early, and never answers with a byte that is no text.
    output[:259] = 0
    tensors = {"token_embd": matrix(tokens, WIDTH) * WIDTH**0.5, "output_norm": ones,
               "output": output}
    for layer in range(LAYERS):
        block = {"attn_norm": ones, "ffn_norm": ones, "ffn_gate": matrix(HIDDEN, WIDTH),
                 "ffn_up": matrix(HIDDEN, WIDTH), "ffn_down": matrix(WIDTH, HIDDEN)}
        block |= {f"attn_{name}": matrix(WIDTH, WIDTH) for name in ("q", "k", "v", "output")}
        tensors |= {f"blk.{layer}.{name}": tensor for name, tensor in block.items()}
    for name, tensor in tensors.items():
        writer.add_tensor(f"{name}.weight", tensor)


def main() -> None:
    writer = gguf.GGUFWriter(sys.argv[1], "llama")
    writer.add_block_count(LAYERS)
    writer.add_context_length(CONTEXT)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    add_weights(writer, add_vocabulary(writer))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


main()
