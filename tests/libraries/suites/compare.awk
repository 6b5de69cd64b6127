# Lists each test whose results differ, or that only one JVM ran, and counts by suite. Fails on any difference.
part == "chosen" && FNR == 1 { suites[++suite_count] = suite }
part == "chosen" { chosen[suite, $1] }
part != "chosen" {
  split($1, words, " ")
  if ((suite, words[1]) in chosen) { tests[suite, $1]; result[part, suite, $1] = $2 }
}

function result_on(part, test) { return (part, test) in result ? result[part, test] : "not run" }

END {
  for (test in tests) {
    split(test, key, SUBSEP)
    stock = result_on("stock", test); ours = result_on("ours", test)
    outcome = stock != ours ? "differs" : stock ~ /^failed/ ? "failed" : stock
    if (outcome == "differs") printf "%s: on HotSpot %s, here %s\n", key[2], stock, ours | "sort"
    count[key[1], "tests"]++; count["all", "tests"]++
    count[key[1], outcome]++; count["all", outcome]++
  }
  close("sort")
  print "\n| Suite | Tests | Pass on both | Fail alike on both | Skipped on both | Differ |"
  print "|---|--:|--:|--:|--:|--:|"
  suites[++suite_count] = "all"
  for (i = 1; i <= suite_count; i++) {
    suite = suites[i]
    printf "| %s | %d | %d | %d | %d | %d |\n", suite, count[suite, "tests"], count[suite, "passed"], count[suite, "failed"],
      count[suite, "skipped"], count[suite, "differs"]
    if (!count[suite, "passed"]) empty = 1
  }
  exit empty || count["all", "differs"] > 0
}
