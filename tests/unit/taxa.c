/* Accessions as reports show them, and taxa through the library. */
#include "format/base/pool.h"
#include "format/db.h"
#include "format/seq/record.h"
#include "search/swsearch.h"
#include "tests/swdb_sample.h"

/* Without and with the version. For the tagged ids these are blastp's sacc and saccver. */
static void accessions_for_reports(void)
{
    const char *const cases[][2] = {
        {"sp|P69905.2|HBA_HUMAN", "P69905 P69905.2"},
        {"gi|123|ref|NP_414542.1|", "NP_414542 NP_414542.1"},
        {"gi|124", "124 124"},
        {"pdb|1ABC|A", "1ABC_A 1ABC_A"},
        {"pdb|1ABD|", "1ABD 1ABD"},
        {"lcl|foo.1", "foo.1 foo.1"},
        {"gnl|Prokka|PK_00001", "Prokka:PK_00001 Prokka:PK_00001"},
        {"pir||S12345", "S12345 S12345"},
        {"pat|US|RE33188|1", "USRE33188_1 USRE33188_1"},
        {"UniRef50_P12345", "UniRef50_P12345 UniRef50_P12345"},
        {"WP_000001.1", "WP_000001 WP_000001.1"},
        {"ENSP01.3|ENST01.2|x", "ENSP01 ENSP01.3"},
        {"gene.12", "gene.12 gene.12"},
        {"sp||", "sp|| sp||"},
        {"|a|b", "|a|b |a|b"},
    };
    for (size_t i = 0; i < SW_COUNT(cases); i++) {
        sw_buffer text = {0};
        for (int versioned = 0; versioned < 2; versioned++) {
            CHECK_OK(sw_append_accession(&text, cases[i][0], strlen(cases[i][0]), versioned,
                                         &check_error));
            CHECK_OK(sw_buffer_append(&text, versioned ? "" : " ", 1, &check_error));
        }
        if (strcmp((char *)text.data, cases[i][1]) != 0)
            check_failed(__FILE__, __LINE__, cases[i][1], (char *)text.data);
        sw_buffer_free(&text);
    }
}

enum { TAXA = 3000 };

static sw_status climb(void *taxonomy, size_t index, unsigned worker, sw_error *err)
{
    (void)worker;
    sw_taxon taxon;
    for (uint32_t id = (uint32_t)index + 1; id > 0; id /= 2) {
        SW_TRY(sw_taxonomy_find(taxonomy, id, &taxon, err));
        CHECK(taxon.id == id && taxon.parent == id / 2);
        CHECK_EQUAL(strtol(taxon.scientific_name + 1, NULL, 10), id);
    }
    SW_TRY(sw_taxonomy_find(taxonomy, TAXA + 1, &taxon, err));
    CHECK_EQUAL(taxon.id, 0);
    return SW_OK;
}

static void many_threads_read_a_tree_of_many_pages(void)
{
    FILE *nodes = fopen("nodes", "w"), *names = fopen("names", "w");
    CHECK(nodes && names);
    for (int id = TAXA; id > 0; id--)
        CHECK(fprintf(nodes, "%d\t|\t%d\t|\tclade\t|\n", id, SW_MAX(id / 2, 1)) > 0 &&
              fprintf(names, "%d\t|\tt%d a|b\t|\t\t|\tscientific name\t|\n", id, id) > 0);
    CHECK(fclose(nodes) == 0 && fclose(names) == 0);
    write_text("in", ">a OX=5\nMKW\n");
    build_from("in",
               (sw_build_options){.output = "db", .taxon_nodes = "nodes", .taxon_names = "names"});
    sw_db *db = open_db("db");
    CHECK_OK(sw_parallel_for(4, TAXA, climb, (void *)sw_db_taxonomy(db), &check_error));
    CHECK_OK(sw_db_verify(db, 2, NULL, &check_error));
    sw_db_close(db);

    build_from("in", (sw_build_options){.output = "db", .taxon_names = "names"});
    db = open_db("db");
    sw_taxon taxon;
    CHECK_OK(sw_taxonomy_find(sw_db_taxonomy(db), 5, &taxon, &check_error));
    CHECK(taxon.parent == 0 && strcmp(taxon.scientific_name, "t5 a|b") == 0);
    sw_db_close(db);
}

static void merged_taxa_are_read_beside_a_nodes_file(void)
{
    write_text("in", ">a OX=469598\nMKW\n");
    build_from("in", (sw_build_options){.output = "merged", .taxon_nodes = "taxa/nodes.dmp"});
    sw_db *db = open_db("merged");
    sw_taxon taxon;
    CHECK_OK(sw_taxonomy_find(sw_db_taxonomy(db), 469598, &taxon, &check_error));
    CHECK_EQUAL(taxon.id, 562);
    sw_db_close(db);
}

static void a_list_of_taxa_drops_no_number(void)
{
    sw_id_list list = {0};
    write_text("list", "taxid\n\"562\"\n9606 human\n2,2157\n");
    CHECK_OK(sw_taxon_list_read("list", &list, &check_error));
    CHECK(list.count == 3 && strcmp(list.ids[0].text, "562") == 0 &&
          strcmp(list.ids[1].text, "9606") == 0 && strcmp(list.ids[2].text, "2,2157") == 0);
    sw_id_list_free(&list);
    write_text("list", "562 9606\n");
    CHECK_EQUAL(sw_taxon_list_read("list", &list, &check_error), SW_EINPUT);
    sw_id_list_free(&list);
}

static void the_library_replaces_records_and_loses_no_taxa(void)
{
    const char *const inputs[] = {"taxa/all.swdb", "taxa/records.fasta"};
    sw_database_options options;
    sw_database_options_init(&options);
    options.replace = true;
    CHECK_OK(sw_database_build("replaced", inputs, 2, &options, &check_error));
    CHECK_EQUAL(sw_database_build("replaced", inputs + 1, 1, NULL, &check_error), SW_EINPUT);
    sw_db *db = open_db("replaced");
    CHECK(sw_db_describe(db)->sequences == 7 && sw_db_describe(db)->taxon_links == 7);
    sw_db_close(db);
}

static void the_library_builds_with_taxa_and_finds_accessions(void)
{
    sw_database_options options;
    sw_database_options_init(&options);
    options.taxonomy = "taxa";
    options.taxon_map = "taxa/accession2taxid";
    CHECK_OK(
        sw_database_build("db", (const char *[]){"taxa/records.fasta"}, 1, &options, &check_error));
    sw_database *database;
    CHECK_OK(sw_database_open("db", &database, &check_error));
    const uint64_t *positions;
    size_t count;
    CHECK_OK(sw_database_find(database, "XP_000002", &positions, &count, &check_error));
    CHECK(count == 1 && positions[0] == 3);
    CHECK_OK(sw_database_find(database, "XP_000003", &positions, &count, &check_error));
    CHECK_EQUAL(count, 0);
    sw_database_close(database);
}

static void check_only_hit(sw_searcher *searcher, const char *id, const char *wanted)
{
    write_text("ids", id);
    sw_search_options options;
    sw_search_options_init(&options);
    options.ids = "ids";
    options.with_taxa = true;
    sw_search *search;
    const sw_result *result;
    CHECK_OK(sw_search_open(searcher, &options, &search, &check_error));
    CHECK_OK(sw_search_add(search, "q", "MDKLVWEHRYFQSPINGK", &check_error));
    sw_search_end_queries(search);
    CHECK_OK(sw_search_next(search, &result, &check_error));
    CHECK_EQUAL(result->hit_count, 1);
    sw_buffer text = {0};
    CHECK_OK(sw_buffer_printf(&text, &check_error, "%s", result->hits[0]->subject->id));
    for (size_t i = 0; i < result->hits[0]->taxon_count; i++) {
        const sw_organism *it = result->hits[0]->taxa[i];
        CHECK_OK(sw_buffer_printf(&text, &check_error, ";%u,%s,%s,%s,%s,%s,%s", it->id,
                                  it->scientific_name, it->common_name, it->blast_name,
                                  it->superkingdom, it->kingdom, it->phylum));
    }
    if (strcmp((char *)text.data, wanted) != 0)
        check_failed(__FILE__, __LINE__, wanted, (char *)text.data);
    sw_buffer_free(&text);
    sw_search_close(search);
}

static void one_searcher_takes_several_selections_and_names_taxa(void)
{
    sw_searcher_options options;
    sw_searcher_options_init(&options);
    options.device = "cpu";
    sw_searcher *searcher;
    CHECK_OK(sw_searcher_open((const char *[]){"db"}, 1, &options, &searcher, &check_error));
    check_only_hit(
        searcher, "WP_000001",
        "WP_000001.2;562,Escherichia coli,E. coli,proteobacteria,Bacteria,,Proteobacteria"
        ";9606,Homo sapiens,human,primates,Eukaryota,Metazoa,Chordata");
    check_only_hit(searcher, "plain", "plain");
    sw_searcher_close(searcher);
}

int main(void)
{
    enter_folder_with_taxa();
    RUN(accessions_for_reports);
    RUN(many_threads_read_a_tree_of_many_pages);
    RUN(merged_taxa_are_read_beside_a_nodes_file);
    RUN(a_list_of_taxa_drops_no_number);
    RUN(the_library_replaces_records_and_loses_no_taxa);
    RUN(the_library_builds_with_taxa_and_finds_accessions);
    RUN(one_searcher_takes_several_selections_and_names_taxa);
    return check_done();
}
