"""Makes a small model answer in JSON that fits a schema, with llguidance's masks."""

import json

import llguidance.hf
import llguidance.numpy
from language_model import Context, LanguageModel
from llguidance import LLMatcher

import libsampling as ls

QUESTION = "Tell me about Paris."
SCHEMA = {
    "type": "object",
    "properties": {
        "city": {"type": "string", "maxLength": 12},
        "population": {"type": "integer", "minimum": 0, "maximum": 99_999_999},
        "is_capital": {"type": "boolean"},
    },
    "required": ["city", "population", "is_capital"],
    "additionalProperties": False,
}


def answer_in_json(model: LanguageModel, sampler: ls.Sampler) -> str:
    vocabulary = llguidance.hf.from_tokenizer(model.tokenizer, model.n_vocab)
    rules = LLMatcher.grammar_from_json_schema(SCHEMA, defaults={"whitespace_flexible": False})
    grammar = LLMatcher(vocabulary, rules)
    mask = llguidance.numpy.allocate_token_bitmask(1, model.n_vocab)

    context, unread = Context(model), model.encode(QUESTION)
    sampler.prompt(unread)
    while not grammar.is_stopped():
        llguidance.numpy.fill_next_token_bitmask(grammar, mask)
        unread = [sampler.next(context.feed(unread), mask)]
        if not grammar.consume_tokens(unread):
            raise RuntimeError(grammar.get_error())
    return str(vocabulary.decode_str(sampler.history()[1].tolist()))


def main() -> None:
    model = LanguageModel()
    text = answer_in_json(model, ls.Sampler(model.n_vocab, temperature=0.7, top_p=0.9))
    print(json.dumps(json.loads(text), indent=2))


if __name__ == "__main__":
    main()
