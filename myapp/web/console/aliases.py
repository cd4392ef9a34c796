"""The addresses under which Flask-AppBuilder has its own pages for profiles and passwords."""

from flask import abort, current_app, make_response, redirect, request
from flask_appbuilder import BaseView, expose
from werkzeug import Response

from myapp.accounts.passwords import change_own_password
from myapp.admin.declaring import FormField, Values, Words
from myapp.database import utc_now
from myapp.errors import InvalidInputError, blaming
from myapp.web.console.context import actor, database, say
from myapp.web.console.forms import FormPage

_FIELDS = [
    FormField("current_password", Words("Current password", "当前密码"), "password", required=True),
    FormField("new_password", Words("New password", "新密码"), "password", required=True),
    FormField("conf_password", Words("Password again", "确认密码"), "password", required=True),
]


class AliasView(BaseView):
    route_base = ""

    @expose("/admin/")
    def console(self) -> Response:
        return redirect("/users/list/")

    @expose("/users/userinfo/")
    @expose("/userinfoeditview/form")
    def profile(self) -> Response:
        return redirect("/account")

    @expose("/resetpassword/form", methods=["GET", "POST"])
    def set_password(self) -> Response:
        pk = request.args.get("pk", type=int) or abort(404)
        return make_response(current_app.view_functions["users.act"](action="password", pk=abs(pk)))

    @expose("/resetmypassword/form", methods=["GET", "POST"])
    def change_password(self) -> Response:
        def apply(values: Values) -> None:
            with blaming("conf_password"):
                if values["new_password"] != values["conf_password"]:
                    raise InvalidInputError(say("The two passwords differ.", "两次输入的密码不一致。"))
            change_own_password(database(), actor(), values["current_password"], values["new_password"], utc_now())

        return FormPage(Words("Change password", "修改密码"), _FIELDS, "/account").serve(apply)
