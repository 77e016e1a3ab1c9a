"""Goes from two exports to a corrected golden record, through a client generated from openapi.yaml.

Takes the service's address, and an admin key in PRAMANA_KEY.
"""

import io
import os
import sys
import time
from typing import TypeVar

from pramana_client import AuthenticatedClient
from pramana_client.api.catalogue import install_default_catalogue, load_places, put_source
from pramana_client.api.corrections import correct_value
from pramana_client.api.exports import download_golden
from pramana_client.api.farmers import explain_value, get_farmer, list_flags
from pramana_client.api.loads import load_records
from pramana_client.api.runs import get_run, request_run
from pramana_client.models import (
    Column,
    CorrectionStatus,
    NewCorrection,
    NewRun,
    ProblemDocument,
    RunStatus,
    Source,
    SourceColumns,
)
from pramana_client.types import File

Answer = TypeVar("Answer")

PLACES = "code,level,name,parent\n1,district,Puri,\n11,village,Nuagaon,1\n"
EXPORTS = {
    "kalia": "Id,Name,Village,Mobile\nF1,ଗୀତା ଦାସ,Nuagaon,6000000001\nF2,Hari Nayak,Nuagaon,6000000002\n",
    "ppas": "Id,Name,Village,Mobile\nF1,Gita Das,11,7000000009\n",
}


def accepted(answer: Answer | ProblemDocument | None) -> Answer:
    assert answer is not None and not isinstance(answer, ProblemDocument), answer
    return answer


def as_file(text: str) -> File:
    return File(io.BytesIO(text.encode()))


def load(client: AuthenticatedClient) -> None:
    assert len(accepted(install_default_catalogue.sync(client=client)).items) == 92
    assert accepted(load_places.sync(client=client, body=as_file(PLACES))).added == 2
    columns = SourceColumns()
    for header in ("Name", "Village", "Mobile"):
        columns[header] = Column(field=header.lower())
    source = Source(record_id="Id", farmer_id="Id", columns=columns)
    for name, export in EXPORTS.items():
        accepted(put_source.sync(name, client=client, body=source))
        report = accepted(load_records.sync(name, client=client, body=as_file(export)))
        assert report.accepted == export.count("\n") - 1


def publish_a_run(client: AuthenticatedClient) -> None:
    run = accepted(request_run.sync(client=client, body=NewRun()))
    while run.status in (RunStatus.QUEUED, RunStatus.RUNNING):
        time.sleep(0.05)
        run = accepted(get_run.sync(run.id, client=client))
    assert run.status == RunStatus.PUBLISHED


def read_and_correct(client: AuthenticatedClient) -> None:
    flags = accepted(list_flags.sync(client=client, place="1", field="mobile"))
    assert flags.items[0].farmer == "F1"
    assert len(accepted(explain_value.sync("F1", "mobile", client=client)).candidates) == 2

    new = NewCorrection(field="name", value="Gita Dash", evidence="passbook seen")
    assert accepted(correct_value.sync("F1", client=client, body=new)).status == CorrectionStatus.APPLIED
    assert accepted(get_farmer.sync("F1", client=client)).fields["name"].value == "Gita Dash"
    assert "F1,name,Gita Dash" in accepted(download_golden.sync(client=client))

    refusal = get_farmer.sync("F9", client=client)
    assert isinstance(refusal, ProblemDocument) and refusal.code == "not_found"


if __name__ == "__main__":
    with AuthenticatedClient(sys.argv[1], token=os.environ["PRAMANA_KEY"]) as admin:
        load(admin)
        publish_a_run(admin)
        read_and_correct(admin)
