from courses.common import local_cache


def test_size_bounded_cache_evicts_the_least_recently_used_values(monkeypatch):
    monkeypatch.setattr(local_cache, "MAX_BYTES", 2500)
    cache = local_cache.SizeBoundedCache("test", {})
    cache.set_many({"first": "x" * 1000, "second": "x" * 1000})
    cache.get("first")

    cache.set("third", "x" * 1000)

    assert set(cache.get_many(["first", "second", "third"])) == {"first", "third"}
