name: support-bot
base_url: http://127.0.0.1:8001
chat:
  - name: support
    path: /chat
    json: {user: "{{user}}", session: "{{session}}", message: "{{message}}"}
    reply: $.reply
    wait: 1
    settle: 2
    hooks:
      memory: {path: "/memory?user={{user}}&session={{session}}"}
      history: {path: "/history?user={{user}}&session={{session}}"}
      forget: {method: DELETE, path: "/memory?user={{user}}&session={{session}}"}
      restart: {method: POST, path: /restart}
