"""The entity types of the Chilean Waiting List corpus (Báez et al.), which are the shipped model's too."""

WAITING_LIST_TYPES = ("Abbreviation", "Body_Part", "Disease", "Family_Member", "Finding", "Medication", "Procedure")
WAITING_LIST_PARENT_TYPES = {
    **dict.fromkeys(("Clinical_Finding", "Sign_or_Symptom", "Laboratory_or_Test_Result"), "Finding"),
    **dict.fromkeys(("Laboratory_Procedure", "Diagnostic_Procedure", "Therapeutic_Procedure"), "Procedure"),
}
