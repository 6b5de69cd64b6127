# Counts results by area, lists the failures, and fails unless every test that HotSpot passes has passed.
part == "ours" { result[$1] = $2; reason[$1] = $3 }
part == "stock" { stock[$1] = $2 }

part == "list" {
  split($1, folders, "/")
  if (folders[1] == "hotspot") area = "hotspot/" folders[3]
  else if (folders[1] == "langtools") area = "langtools"
  else if (folders[2] != "java") area = "jdk/other"
  else if (folders[4] ~ /^(invoke|reflect|concurrent)$/) area = "java/" folders[3] "/" folders[4]
  else area = "java/" folders[3]
  if (!((area, "listed") in count)) areas[++area_count] = area

  outcome = !($1 in result) ? "not run" : result[$1] != "passed" && ($1 in stock) && stock[$1] != "passed" ? "excused" : result[$1]
  count[area, "listed"]++; count["all", "listed"]++
  count[area, outcome]++; count["all", outcome]++
  if (outcome ~ /failed|crashed|timeout/) failures = failures sprintf("%s: %s\n    %s\n", outcome, $1, reason[$1])
}

END {
  printf "%s\n", failures
  print "| Area | Listed | Passed | Failed | Crashed | Timed out | Fail on HotSpot too | Not run |"
  print "|---|--:|--:|--:|--:|--:|--:|--:|"
  areas[++area_count] = "all"
  for (i = 1; i <= area_count; i++) {
    area = areas[i]
    printf "| %s | %d | %d | %d | %d | %d | %d | %d |\n", area, count[area, "listed"], count[area, "passed"],
      count[area, "failed"], count[area, "crashed"], count[area, "timeout"], count[area, "excused"], count[area, "not run"]
  }
  exit count["all", "passed"] == 0 || count["all", "passed"] + count["all", "excused"] != count["all", "listed"]
}
