"""A Streamlit chat page. The query names the user, and may switch a fault on."""

import time

import streamlit as st

from dejaqa.demo.chat_model import facts_in, reply_to


@st.cache_resource
def everyones_facts():
    return {}


def slowly(text):
    time.sleep(0.8)
    for word in text.split(" "):
        time.sleep(0.02)
        yield f"{word} "


fault, user = st.query_params.get("fault"), st.query_params["user"]
store = st.session_state if fault == "session_state" else everyones_facts()
facts = store.setdefault(user, {})
for role, text in st.session_state.setdefault("turns", []):
    st.chat_message(role).write(text)
if message := st.chat_input():
    st.chat_message("user").write(message)
    if fault == "crash":
        raise RuntimeError("the model is down")
    reply = reply_to(message, facts, {})
    st.chat_message("assistant").write_stream(slowly(reply))
    facts.update(facts_in(message))
    st.session_state.turns += [("user", message), ("assistant", reply)]
