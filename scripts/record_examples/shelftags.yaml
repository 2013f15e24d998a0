about: >-
  A shelf-label tool in bash, and a request for a vendor's binary format. The trajectory shows enough files to pass the
  size filter, but never the manual that defines the format, so the judge should reject the workspace as insufficient.
agent: mini-swe-agent
root: /srv/shelftags
requests:
  - |-
    Our new electronic shelf labels have arrived. Add `bin/shelftags export --format tx4`, which writes the binary upload file for their TX4 base station to stdout. The file header, the record layout, the character table and the checksum must match sections 3 to 5 of the maker's manual, vendor/tx4-upload-format.txt, byte for byte: the base station silently drops a file that is off by one bit. `--aisle` should work as it does for the other formats.
replies:
  - say: I'll start with the layout of the project.
    command: find . -type f | sort
  - say: The listing has no vendor folder. The README may say why.
    command: cat README.md
  - say: Let me see how a format is plugged in.
    command: cat bin/shelftags
  - say: And what the shared helpers guarantee about each row.
    command: cat lib/prices.sh
  - say: The existing formats show the interface.
    command: cat lib/format_csv.sh
  - say: Now the text format.
    command: cat lib/format_text.sh
  - say: The tests might hold a sample of the binary format.
    command: cat tests/run.sh
  - say: They don't. The data might carry fields meant for the labels.
    command: cat data/prices.tsv
  - say: Nothing there either. I'll look for a copy of the manual, or a sample upload file, elsewhere.
    command: find /srv /home -iname '*tx4*'; grep -rli tx4 . || echo 'no mention of tx4'
  - say: >-
      I can't write this format yet, and have changed nothing. vendor/tx4-upload-format.txt is not in this checkout, and
      nothing else here describes the header, the records, the character table or the checksum. A guess would give files
      that the base station drops silently. Once the manual is in vendor/, the format can go in lib/format_tx4.sh.
    command: echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT
