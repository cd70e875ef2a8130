# One program under many names. They are hard links, since some pipelines resolve symbolic ones and
# so lose the name.
front_ends =
front_ends += blastdbcmd
front_ends += blastn
front_ends += blastp
front_ends += blastx
front_ends += diamond
front_ends += jackhmmer
front_ends += makeblastdb
front_ends += psiblast
front_ends += tblastn
front_ends += tblastx

noinst_PROGRAMS += tools/front/front
tools_front_front_SOURCES =
tools_front_front_SOURCES += tools/front/entries.c tools/front/entries.h
tools_front_front_SOURCES += tools/front/front.c tools/front/front.h
tools_front_front_SOURCES += tools/front/main.c
tools_front_front_SOURCES += tools/front/blast/blast.c tools/front/blast/blast.h
tools_front_front_SOURCES += tools/front/blast/blast_db.c
tools_front_front_SOURCES += tools/front/blast/blast_search.c
tools_front_front_SOURCES += tools/front/blast/blastdbcmd.c
tools_front_front_SOURCES += tools/front/blast/makeblastdb.c
tools_front_front_SOURCES += tools/front/diamond/diamond.c tools/front/diamond/diamond.h
tools_front_front_SOURCES += tools/front/diamond/diamond_search.c
tools_front_front_SOURCES += tools/front/hmmer/jackhmmer.c

tools/sw-search.$(OBJEXT): DEFS += -DSW_FRONT_END_FOLDER='"$(pkglibexecdir)"'

built_front_ends = $(front_ends:%=libexec/swsearch/%)
CLEANFILES += $(built_front_ends)

$(built_front_ends): tools/front/front$(EXEEXT)
	$(AM_V_at)$(MKDIR_P) $(@D) && ln -f tools/front/front$(EXEEXT) $@

.PHONY: front-ends install-front-ends uninstall-front-ends
front-ends: $(built_front_ends)
all-local: front-ends
install-exec-local: install-front-ends
uninstall-local: uninstall-front-ends

install-front-ends: tools/front/front$(EXEEXT)
	$(MKDIR_P) '$(DESTDIR)$(pkglibexecdir)'
	$(INSTALL_PROGRAM_ENV) $(INSTALL_PROGRAM) tools/front/front$(EXEEXT) \
	    '$(DESTDIR)$(pkglibexecdir)/.front'
	cd '$(DESTDIR)$(pkglibexecdir)' && \
	    for name in $(front_ends); do ln -f .front $$name || exit; done && rm .front

uninstall-front-ends:
	for name in $(front_ends); do rm -f '$(DESTDIR)$(pkglibexecdir)'/$$name; done
