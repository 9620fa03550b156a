from tests.scenario import END


def open_desk(book, who="Ana"):
    return book.review(who, as_of=END)


def ids(desk, *references):
    """The ids of the open cases under these references."""
    query = "SELECT break_id FROM open_cases WHERE external_ref IN $references ORDER BY 1"
    return desk.run.sql(query, references=list(references))["break_id"].to_list()


def statuses(book):
    return book.decisions.sort("decision").select("action", "status").rows()
