# mini-swe-agent's settings for the recordings.
agent:
  system_template: |
    You work on a software project through a bash tool, one command at a time.
    When you are done, run `echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT`.
  instance_template: "{{ task }}"
model:
  cost_tracking: ignore_errors
