"""Small models with seeded weights, saved as transformers and PEFT save them."""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

WIDTH, WIDE, LAYERS = 64, 96, 2
SPECIALS = ["<|start|>", "<|end|>"]
VOCABULARY = [*SPECIALS, *sorted(pre_tokenizers.ByteLevel.alphabet())]
TEMPLATE = (
    "{% for m in messages %}<|start|>{{ m.role }}:{{ m.content }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}<|start|>{% endif %}"
)
PROJECTIONS = {
    "self_attn.q_proj": (WIDTH, WIDTH),
    "self_attn.k_proj": (WIDTH // 2, WIDTH),
    "self_attn.v_proj": (WIDTH // 2, WIDTH),
    "self_attn.o_proj": (WIDTH, WIDTH),
    "mlp.gate_proj": (WIDE, WIDTH),
    "mlp.up_proj": (WIDE, WIDTH),
    "mlp.down_proj": (WIDTH, WIDE),
}


def save_model(folder, model_type="llama", seed=0, **config):
    folder.mkdir(exist_ok=True)
    shapes = {
        "model.embed_tokens.weight": (len(VOCABULARY), WIDTH),
        "lm_head.weight": (len(VOCABULARY), WIDTH),
        "model.norm.weight": (WIDTH,),
    }
    for layer in (f"model.layers.{index}" for index in range(LAYERS)):
        shapes |= {f"{layer}.{name}.weight": shape for name, shape in PROJECTIONS.items()}
        shapes |= {f"{layer}.{name}_layernorm.weight": (WIDTH,) for name in ("input", "post_attention")}
        if model_type == "qwen2":
            shapes |= {f"{layer}.{name}.bias": PROJECTIONS[name][:1] for name in list(PROJECTIONS)[:3]}
        if model_type == "qwen3":
            shapes |= {f"{layer}.self_attn.{part}_norm.weight": (WIDTH // 4,) for part in "qk"}
    _save_random(folder / "model.safetensors", shapes, seed)
    defaults = {
        "model_type": model_type,
        "hidden_size": WIDTH,
        "intermediate_size": WIDE,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": WIDTH // 4,
        "vocab_size": len(VOCABULARY),
        "max_position_embeddings": 4096,
        "rms_norm_eps": 1e-5,
        "eos_token_id": 1,
        "tie_word_embeddings": False,
    }
    (folder / "config.json").write_text(json.dumps(defaults | config))
    tokenizer = Tokenizer(models.BPE({token: index for index, token in enumerate(VOCABULARY)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(SPECIALS)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"eos_token": "<|end|>"}))
    (folder / "chat_template.jinja").write_text(TEMPLATE)
    return str(folder)


def save_adapter(folder, seed=1, layers=LAYERS, projections=PROJECTIONS, **config):
    folder.mkdir(exist_ok=True)
    rank, shapes = 4, {}
    for index in range(layers):
        for name, (rows, columns) in projections.items():
            layer = f"base_model.model.model.layers.{index}.{name}"
            shapes |= {f"{layer}.lora_A.weight": (rank, columns), f"{layer}.lora_B.weight": (rows, rank)}
    _save_random(folder / "adapter_model.safetensors", shapes, seed)
    defaults = {"peft_type": "LORA", "r": rank, "lora_alpha": 2, "target_modules": list(projections)}
    (folder / "adapter_config.json").write_text(json.dumps(defaults | config))
    return str(folder)


def _save_random(file, shapes, seed):
    random = np.random.RandomState(seed)  # Its stream is frozen, so recorded reference values stay right.
    tensors = {
        name: random.normal(1, 0.3, shape) if len(shape) == 1 else random.normal(0, shape[1] ** -0.5, shape)
        for name, shape in shapes.items()
    }
    save_file({name: tensor.astype(np.float32) for name, tensor in tensors.items()}, file, {"format": "pt"})


def save_encoder(folder, head=True):
    from transformers import AutoTokenizer, BertConfig, BertForSequenceClassification, BertModel, set_seed

    set_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    (BertForSequenceClassification if head else BertModel)(BertConfig(num_labels=1, **sizes)).save_pretrained(
        folder
    )
    AutoTokenizer.from_pretrained("cross-encoder/ms-marco-MiniLM-L6-v2").save_pretrained(folder)
    return folder
