"""Answers an OpenAI-style request: streams the text up to a stop string, and says why it ended.

python examples/stream_text.py "List five fruits, numbered." --stop "4."
"""

import argparse
from collections.abc import Iterator

from language_model import Context, LanguageModel
from tokenizers.decoders import DecodeStream

import libsampling as ls


def make_request(model: LanguageModel, body: dict[str, object]) -> ls.Request:
    return ls.Template(model.n_vocab, model.network.generation_config).apply(body)


def stream(model: LanguageModel, question: str, request: ls.Request) -> Iterator[str]:
    """Yields text as soon as it cannot be the start of a stop string."""
    sampler, stop = request.sampler, request.stop
    context, decoder = Context(model), DecodeStream(skip_special_tokens=True)
    unread = model.encode(question)
    sampler.prompt(unread)
    while sampler.finish_reason(stop) is None:
        token = sampler.next(context.feed(unread))
        piece = decoder.step(model.tokenizer.backend_tokenizer, token) or ""
        yield stop.feed(piece).decode()
        unread = [token]
    yield stop.flush().decode()


def describe_finish(request: ls.Request) -> str:
    reason, stop = request.sampler.finish_reason(request.stop), request.stop
    named = "" if stop.matched is None else f" {stop.strings[stop.matched].decode()!r}"
    return f"finish reason: {reason}{named}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Streams a small model's answer.")
    parser.add_argument("question")
    parser.add_argument("--stop", action="append", help="may be repeated")
    parser.add_argument("--temperature", type=float, default=0.7)
    parser.add_argument("--top-p", type=float, default=0.9)
    parser.add_argument("--max-tokens", type=int, default=100)
    parser.add_argument("--seed", type=int)
    body = vars(parser.parse_args())
    question = body.pop("question")

    model = LanguageModel()
    request = make_request(model, body)
    for text in stream(model, question, request):
        print(text, end="", flush=True)
    print(f"\n[{describe_finish(request)}]")


if __name__ == "__main__":
    main()
