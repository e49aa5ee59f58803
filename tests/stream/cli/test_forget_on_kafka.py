def test_forget_names_the_topics_that_may_still_hold_the_text(site):
    site.run("topics", "--partitions=1")
    report = site.run("forget", "a1", "--model=affiliations")
    assert f"{site.prefix}rejected: when its retention of 14 days ends" in report
    assert f"{site.prefix}examples: at the broker's next compaction" in report
    assert f"{site.prefix}releases" not in report
