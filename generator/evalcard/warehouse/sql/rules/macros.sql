-- Floating-point sums depend on the order that threads finish in; sums of integers do not.
create macro internal.exact_sum(x) as sum((x * 1e12)::hugeint)::double / 1e12;

-- Whether part / whole reaches, or exceeds, a threshold given as a fraction.
create macro internal.reaches(part, whole, bar) as part * bar.bottom >= whole * bar.top;
create macro internal.exceeds(part, whole, bar) as part * bar.bottom > whole * bar.top;

create macro internal.at_rate(tokens, rate) as if(tokens = 0, 0, tokens * rate);

-- Null when a count or a needed rate is unknown. Input tokens include those read from and written to a cache.
create macro internal.priced(tokens_in, read, written, tokens_out, prices) as (
    if(tokens_in is null, null, internal.at_rate(
        greatest(0, tokens_in - coalesce(read, 0) - coalesce(written, 0)), prices.input
    ))
    + internal.at_rate(coalesce(read, 0), coalesce(prices.cached, prices.input))
    + internal.at_rate(coalesce(written, 0), coalesce(prices.cache_write, prices.input))
    + internal.at_rate(tokens_out, prices.output)
) / if(prices is null, null, 1e6);

create macro internal.usage_priced(used, prices) as
internal.priced(used.input_tokens, used.cached_tokens, used.cache_write_tokens, used.output_tokens, prices);
