"""List prices from genai-prices' offline table."""

from decimal import Decimal

from genai_prices import Usage, calc_price
from genai_prices.types import TieredPrices

from evalcard.ingest.clean import rows_of
from evalcard.model.run import Run, RunPrices

# Inspect's name for a provider, where the table has another.
_PROVIDERS = {"grok": "x-ai"}
# Inspect names a maker's model on a cloud as openai/azure/gpt-4o, and the cloud sets the price.
_MAKERS = ("openai", "anthropic", "google", "mistral")
_CLOUDS = ("azure", "bedrock", "vertex")


def lacks_only_a_price(run: Run) -> bool:
    """Whether the run has tokens that neither a cost nor prices of its own account for."""
    if run.prices or (run.usage and run.usage.cost_usd is not None):
        return False
    records = [*rows_of(run), run.usage.model_dump() if run.usage else {}]
    if any(record.get("cost_usd") is not None for record in records[:-1]):
        records.pop()
    return any(
        record.get("input_tokens") is not None and record.get("cost_usd") is None for record in records
    )


def list_prices(run: Run) -> RunPrices | None:
    """The rates in force at the run's time; None for a model that the table does not know."""
    for provider, model in _spellings(run.model or run.candidate):
        try:
            price = calc_price(
                Usage(), model, provider_id=provider, genai_request_timestamp=run.at
            ).model_price
        except LookupError:
            continue
        rates = RunPrices(
            input=_rate(price.input_mtok),
            cached=_rate(price.cache_read_mtok),
            cache_write=_rate(price.cache_write_mtok),
            output=_rate(price.output_mtok),
            list_price=True,
        )
        return rates if rates.input is not None else None
    return None


def _spellings(name: str) -> list[tuple[str | None, str]]:
    """The (provider, model) pairs to look up for a name such as openai/gpt-4o, openai:gpt-4o or openai:chat:gpt-4o.

    A named provider is never swapped for another, since the same model costs something else there.
    """
    for separator in sorted({"/", ":"} & set(name), key=name.index)[:1]:
        provider, _, model = name.partition(separator)
        if provider in _MAKERS and model.partition("/")[0] in _CLOUDS:
            provider, _, model = model.partition("/")
        provider = _PROVIDERS.get(provider, provider)
        without_api = model.partition(":")[2] if separator == ":" else ""
        return [(provider, spelling) for spelling in (model, without_api) if spelling]
    return [(None, name)]


def _rate(price: Decimal | TieredPrices | None) -> float | None:
    # Higher tiers depend on the size of single requests, which results do not record.
    base = price.base if isinstance(price, TieredPrices) else price
    return None if base is None else float(base)
