train:
  - "(Stop.|Change of plan.|New order.|Cancel that.) (Go|Fly|Head) to {target} instead, (within|in under) {seconds}."
  - "(Forget|Drop) that. (Be at|Reach|Get to) {target} (within|in the next) {seconds}."
val: ["Not that one. You have {seconds} to reach {target}."]
test:
  - "Scratch that: make for {target}, and be there inside {seconds}."
  - "Your destination is now {target}. You have {seconds}."
typed:
  - "no wait, {thing}. {seconds_short} max"
  - "wrong one!! goto {thing} insted, u have {seconds_short}"
  - "nvm -> {thing} within {seconds_short}"
