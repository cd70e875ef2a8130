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

noinst_PROGRAMS += tools/front/front
tools_front_front_SOURCES = tools/front/main.c tools/front/front.h
tools_front_front_SOURCES += tools/front/blast.c tools/front/blast.h
tools_front_front_SOURCES += tools/front/blast_db.c tools/front/blast_db.h
tools_front_front_SOURCES += tools/front/blast_dna.c
tools_front_front_SOURCES += tools/front/blast_entries.c tools/front/blast_entries.h
tools_front_front_SOURCES += tools/front/blast_info.c tools/front/blast_info.h
tools_front_front_SOURCES += tools/front/blast_layout.c tools/front/blast_layout.h
tools_front_front_SOURCES += tools/front/blast_options.c
tools_front_front_SOURCES += tools/front/blast_search.c tools/front/blast_search.h
tools_front_front_SOURCES += tools/front/blastdbcmd.c
tools_front_front_SOURCES += tools/front/blastp.c
tools_front_front_SOURCES += tools/front/diamond.c tools/front/diamond.h
tools_front_front_SOURCES += tools/front/diamond_db.c
tools_front_front_SOURCES += tools/front/diamond_options.c
tools_front_front_SOURCES += tools/front/diamond_search.c tools/front/diamond_search.h
tools_front_front_SOURCES += tools/front/help.c
tools_front_front_SOURCES += tools/front/jackhmmer.c
tools_front_front_SOURCES += tools/front/makeblastdb.c
tools_front_front_SOURCES += tools/front/psiblast.c
tools_front_front_SOURCES += tools/front/search.c
tools_front_front_SOURCES += tools/front/strings.c tools/front/strings.h

libtools_a_SOURCES += tools/front/folder.c tools/front/folder.h
tools/front/folder.$(OBJEXT): DEFS += -DSW_FRONT_END_FOLDER='"$(pkglibexecdir)"'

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
