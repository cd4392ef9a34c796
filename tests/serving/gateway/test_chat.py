from pathlib import Path

import openai
import pytest

from tests.harness import PATIENCE
from tests.serving.frameworks.cases import run_in, served_in

pytestmark = pytest.mark.training
ASKED = {"model": "m", "messages": [{"role": "user", "content": "你好"}], "temperature": 0, "max_tokens": 24}


def client_of(url, key):
    return openai.OpenAI(base_url=f"{url}v1", api_key=key, max_retries=0, timeout=PATIENCE)


def test_openai_gets_through_either_gateway_what_a_language_model_says(stage, serve, tmp_path):
    run_in("torch", Path(__file__).with_name("make_chat.py"), tmp_path)
    served = serve(timeout_seconds=PATIENCE)
    with served_in("torch", tmp_path) as server:
        served.replica_at(server.address.rpartition(":")[2])
        with client_of(f"{server.url}/", "none") as direct:
            said = direct.chat.completions.create(**ASKED).choices[0].message.content
        for url in stage.urls:
            with client_of(url + served.path, served.key) as client:
                assert [model.id for model in client.models.list()] == ["m"]
                assert client.chat.completions.create(**ASKED).choices[0].message.content == said
                stream = client.chat.completions.create(**ASKED, stream=True)
                pieces = [piece for chunk in stream if (piece := chunk.choices[0].delta.content)]
                assert ("".join(pieces), len(pieces) > 1) == (said, True)
                with client.chat.completions.create(**ASKED | {"max_tokens": 1000}, stream=True) as abandoned:
                    next(abandoned)
                with pytest.raises(openai.BadRequestError, match="messages"):
                    client.chat.completions.create(**ASKED | {"messages": []})
                with pytest.raises(openai.AuthenticationError, match="The key is unknown"):
                    client.with_options(api_key="wrong").models.list()
        load = stage.load_after(served.stable, 10)
    assert (load.requests, load.refused, load.errors) == (10, 2, 0)
