# Edits the static bash of Podwright's image. Run it with LC_ALL=C.
#
# Bash warns, before it reads any script, when it cannot load the locale in LC_ALL; and this bash may
# not load even those that a workload's image has. So it is made to read _pwALL instead, which start.sh
# sets. That name has the same length, and the same fourth letter, by which bash tells the LC_ names apart.
s/LC_ALL\x00/_pwALL\x00/g
