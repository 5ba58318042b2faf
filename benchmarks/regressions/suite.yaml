# A suite for Ledger, the invoicing service with planted regressions. It has no rules and asserts no
# values, so whatever it catches is caught by baselines. It writes only to records that it makes.
name: ledger
base_url: http://127.0.0.1:8000
headers: {Origin: "https://app.ledger.example"}
auth: owner
auth_profiles:
  owner: {bearer: "{{owner_token}}"}
  other: {bearer: "{{other_token}}"}
  spare: {bearer: "{{spare_token}}"}
variables:
  unknown_id: 00000000-0000-4000-8000-000000000000

requests:
  # Accounts
  - name: login
    method: POST
    path: /auth/login
    auth: none
    safe: true
    json: {username: owner, password: "{{env.OWNER_PASSWORD}}"}
    capture: {owner_token: $.access_token, refresh_cookie: cookie.refresh_token}
  - name: login as the other user
    method: POST
    path: /auth/login
    auth: none
    safe: true
    json: {username: other, password: "{{env.OTHER_PASSWORD}}"}
    capture: {other_token: $.access_token}
  - name: login with a wrong password
    method: POST
    path: /auth/login
    auth: none
    safe: true
    json: {username: owner, password: not-the-password}
    expect: {status: 401}
  - name: refresh
    method: POST
    path: /auth/refresh
    auth: none
    cookies: {refresh_token: "{{refresh_cookie}}"}
    capture: {spare_token: $.access_token}
  - {name: logout, method: POST, path: /auth/logout, auth: spare}
  - {name: me after logout, path: /me, auth: spare, expect: {status: 401}}
  - {name: me, path: /me}
  - {name: me as the other user, path: /me, auth: other}
  - {name: me as a stranger, path: /me, auth: none, expect: {status: 401}}

  # The public catalogue
  - {name: health, path: /health, auth: none}
  - {name: tax rates, path: /tax-rates, auth: none}
  - {name: products, path: /products, auth: none}
  - {name: hardware, path: /products, query: {category: hardware}, auth: none}
  - {name: dearest products, path: /products, query: {sort: -price, limit: 3}, auth: none}
  - {name: products page 2, path: /products, query: {limit: 3, page: 2}, auth: none}
  - {name: product, path: /products/HST-01, auth: none}
  - {name: unknown product, path: /products/NOPE-00, auth: none, expect: {status: 404}}
  - {name: products with no room, path: /products, query: {limit: 0}, auth: none, expect: {status: 422}}

  # Records that were there before
  - {name: customers, path: /customers, capture: {old_customer: "$.items[0].id"}}
  - {name: newest customers, path: /customers, query: {sort: -created_at}}
  - {name: customers page 2, path: /customers, query: {limit: 2, page: 2}}
  - {name: German customers, path: /customers, query: {country: DE}}
  - {name: customers by name, path: /customers, query: {q: bakery}}
  - {name: customers of the other user, path: /customers, auth: other}
  - {name: customers as a stranger, path: /customers, auth: none, expect: {status: 401}}
  - {name: old customer, path: "/customers/{{old_customer}}"}
  - {name: old contacts, path: "/customers/{{old_customer}}/contacts"}
  - {name: unknown customer, path: "/customers/{{unknown_id}}", expect: {status: 404}}
  - {name: invoices, path: /invoices}
  - {name: invoices page 2, path: /invoices, query: {limit: 5, page: 2}}
  - {name: largest invoices, path: /invoices, query: {sort: -total, limit: 5}}
  - {name: paid invoices, path: /invoices, query: {status: paid}, capture: {old_invoice: "$.items[0].id"}}
  - {name: recent invoices, path: /invoices, query: {issued_after: 2024-04-30}}
  - {name: invoices of the old customer, path: /invoices, query: {customer_id: "{{old_customer}}"}}
  - {name: invoices of the other user, path: /invoices, auth: other}
  - {name: invoices as a stranger, path: /invoices, auth: none, expect: {status: 401}}
  - {name: old invoice, path: "/invoices/{{old_invoice}}"}
  - {name: old payments, path: "/invoices/{{old_invoice}}/payments"}
  - {name: unknown invoice, path: "/invoices/{{unknown_id}}", expect: {status: 404}}
  - {name: search by text, method: POST, path: /invoices/search, safe: true, json: {text: harbour}}
  - name: search for large drafts
    method: POST
    path: /invoices/search
    safe: true
    json: {statuses: [draft], min_total: 50}
  - {name: export, path: /invoices/export}
  - {name: export as a stranger, path: /invoices/export, auth: none, expect: {status: 401}}
  - {name: summary, path: /reports/summary}
  - {name: summary as a stranger, path: /reports/summary, auth: none, expect: {status: 401}}

  # A customer and a contact
  - name: create a customer
    method: POST
    path: /customers
    json: &customer
      name: Quay Printworks
      email: accounts@quay-printworks.example
      vat_number: DE998877665
      address: {street: 9 Quay Lane, city: Kiel, country: DE}
    capture: {customer: $.id}
  - {name: create the customer again, method: POST, path: /customers, json: *customer, expect: {status: 409}}
  - {name: new customer, path: "/customers/{{customer}}"}
  - {name: new customer as the other user, path: "/customers/{{customer}}", auth: other, expect: {status: 404}}
  - {name: change the terms, method: PATCH, path: "/customers/{{customer}}", json: {payment_terms_days: 45}}
  - {name: changed customer, path: "/customers/{{customer}}"}
  - name: create a contact
    method: POST
    path: /customers/{{customer}}/contacts
    json: {name: Ines Vogt, email: ines@quay-printworks.example, phone: "+49 431 555 0142"}
    capture: {contact: $.id}
  - {name: new contact, path: "/customers/{{customer}}/contacts/{{contact}}"}
  - name: replace the contact
    method: PUT
    path: /customers/{{customer}}/contacts/{{contact}}
    json: {name: Ines Vogt-Lund, email: ines@quay-printworks.example, role: technical}
  - {name: contacts, path: "/customers/{{customer}}/contacts"}
  - {name: delete the contact, method: DELETE, path: "/customers/{{customer}}/contacts/{{contact}}"}
  - {name: deleted contact, path: "/customers/{{customer}}/contacts/{{contact}}", expect: {status: 404}}

  # An invoice, from draft to paid
  - name: create an invoice
    method: POST
    path: /invoices
    json:
      customer_id: "{{customer}}"
      lines: [{description: Support hour, quantity: 3, unit_price: "87.35"}]
      reference: PO-7001
      notes: Leave at the front desk.
    capture: {invoice: $.id}
  - {name: new invoice, path: "/invoices/{{invoice}}"}
  - {name: new invoice as the other user, path: "/invoices/{{invoice}}", auth: other, expect: {status: 404}}
  - {name: give a discount, method: PATCH, path: "/invoices/{{invoice}}", json: {discount_percent: 10}}
  - name: add a line
    method: POST
    path: /invoices/{{invoice}}/lines
    json: {description: Patch cable, quantity: 2, unit_price: "4.99"}
    capture: {line: $.id}
  - {name: changed invoice, path: "/invoices/{{invoice}}"}
  - {name: delete the line, method: DELETE, path: "/invoices/{{invoice}}/lines/{{line}}"}
  - name: add a line of nothing
    method: POST
    path: /invoices/{{invoice}}/lines
    json: {description: Patch cable, quantity: 0, unit_price: "4.99"}
    expect: {status: 422}
  - {name: send the invoice, method: POST, path: "/invoices/{{invoice}}/send"}
  - {name: send the invoice again, method: POST, path: "/invoices/{{invoice}}/send", expect: {status: 409}}
  - {name: pay, method: POST, path: "/invoices/{{invoice}}/payments", json: {amount: "280.65", method: card}}
  - {name: payments, path: "/invoices/{{invoice}}/payments"}
  - {name: paid invoice, path: "/invoices/{{invoice}}"}
  - {name: invoices of the new customer, path: /invoices, query: {customer_id: "{{customer}}"}}

  # Deleting them
  - {name: delete a customer with an invoice, method: DELETE, path: "/customers/{{customer}}", expect: {status: 409}}
  - {name: delete the invoice as the other user, method: DELETE, path: "/invoices/{{invoice}}", auth: other, expect: {status: 404}}
  - {name: delete the invoice, method: DELETE, path: "/invoices/{{invoice}}"}
  - {name: deleted invoice, path: "/invoices/{{invoice}}", expect: {status: 404}}
  - {name: delete the customer as the other user, method: DELETE, path: "/customers/{{customer}}", auth: other, expect: {status: 404}}
  - {name: delete the customer, method: DELETE, path: "/customers/{{customer}}"}
  - {name: deleted customer, path: "/customers/{{customer}}", expect: {status: 404}}
  - {name: customers at the end, path: /customers}

# For a pass that stops half way. After a whole one, both answer 404.
cleanup:
  - {name: remove the invoice, method: DELETE, path: "/invoices/{{invoice}}"}
  - {name: remove the customer, method: DELETE, path: "/customers/{{customer}}"}
